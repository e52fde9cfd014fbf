" PyPTO's text IR.
if exists('b:current_syntax')
  finish
endif

syntax case match
syntax sync minlines=1

syntax match tifwkgrNumber /-\=\<\d\+\%(\.\d\+\)\=\>/
syntax keyword tifwkgrKeyword RAWTENSOR INCAST OUTCAST LOOP SYMBOL BEGIN END STEP fromSlot toSlot Token
syntax keyword tifwkgrKind EAGER STATIC DYNAMIC DYNAMIC_LOOP DYNAMIC_LOOP_PATH INVALID IsDummy
syntax keyword tifwkgrKind TENSOR_GRAPH TILE_GRAPH EXECUTE_GRAPH BLOCK_GRAPH LEAF_VF_GRAPH
syntax match tifwkgrKeyword /^Function\>/ nextgroup=tifwkgrName skipwhite
syntax match tifwkgrName /[^[ ]\+/ contained
syntax match tifwkgrDtype /\<DT_\w\+/
syntax match tifwkgrMemory /\<MEM_\w\+/
syntax match tifwkgrTensor /%\d\+/
syntax match tifwkgrRawTensor /@\d\+/
syntax match tifwkgrOperation /!\d\+/ nextgroup=tifwkgrOpcode skipwhite
syntax match tifwkgrOpcode /[[:alnum:]_.]\+/ contained
syntax match tifwkgrAttribute /#\h\w*\ze{/
syntax region tifwkgrString start=/"/ end=/"/ oneline
syntax match tifwkgrComment +/\*.\{-}\*/+
syntax match tifwkgrComment /^-\{5,}/

highlight default link tifwkgrAttribute PreProc
highlight default link tifwkgrComment Comment
highlight default link tifwkgrDtype Type
highlight default link tifwkgrKeyword Keyword
highlight default link tifwkgrKind Constant
highlight default link tifwkgrMemory Constant
highlight default link tifwkgrName Title
highlight default link tifwkgrNumber Number
highlight default link tifwkgrOpcode Function
highlight default link tifwkgrOperation Label
highlight default link tifwkgrRawTensor Special
highlight default link tifwkgrString String
highlight default link tifwkgrTensor Identifier

let b:current_syntax = 'tifwkgr'
