" Autofuse's AscIR text dumps: the views, compact and long formats.
if exists('b:current_syntax')
  finish
endif

syntax case match
syntax sync minlines=1

syntax match ascirNumber /-\=\<\d\+\%(\.\d\+\)\=\%([eE][-+]\=\d\+\)\=f\=\>/
syntax match ascirConstant /\<\%(TPosition::\)\=\%(GM\|UB\|VECIN\|VECCALC\|VECOUT\)\>/
syntax keyword ascirConstant VAR CONST UNKNOWN nil true false
syntax keyword ascirAxisType ORIGINAL MERGED BLOCK_OUT BLOCK_IN TILE_OUT TILE_IN
syntax match ascirBuiltin /\<\%(Ceiling\|Floor\|Max\|Min\|Mod\|Pow\|Abs\|Sqrt\|Exp\|Log\|Rational\)\ze(/
syntax match ascirDtype /\<\%(bf16\|[fiu]\%(8\|16\|32\|64\)\|i1\|b\=float\%(16\|32\|64\)\|u\=int\d\+_t\|DT_\w\+\)\>/
syntax match ascirKey /\<\h\w*\ze=/
syntax match ascirKey /\<\%(size\|from\|align\|allow_\w\+\)\ze:/
syntax match ascirProperty /\%(^\s\+\)\@20<=\.\h[[:alnum:]_.]*/
syntax match ascirValue /%[[:alnum:]_/]\+/
syntax match ascirOp /\<ascir\.ops\.\w\+/
syntax match ascirOp /\%(: \)\@2<=\h\w*\ze (\d\+)\s*$/
syntax match ascirAxis /^  \zs[^ (]\+\ze(\d\+) :/
syntax match ascirNode /\%(^  \[\d\+\] \)\@16<=\S\+\ze : /
syntax match ascirNode /^  \zs\S\+\ze: \h\w* (\d\+)\s*$/
syntax match ascirNode /@[^ (]\+/
syntax match ascirKeyword /^\s*\zs\%(func\|for\|if\)\>\ze /
syntax match ascirKeyword /\<in\>\ze /
syntax match ascirKeyword /\<vector\ze</
syntax match ascirVector /\%(vector\)\@6<=<[^>]*>/
syntax region ascirString start=/"/ skip=/\\./ end=/"/ oneline
syntax match ascirComment /#.*/ contains=ascirReference
syntax match ascirReference /@\S\+/ contained
syntax match ascirSection /^\%(Sizes\|Axis\|Nodes\):/
syntax match ascirSection /^\s*\zs\%(Queue\|Buffer\)\ze \d/
syntax match ascirTitle /^\%(Graph:\|VIEW \d\|End of Dump\).*/
syntax match ascirRule /^\%(=\{20,}\|-\{20,}\)/

highlight default link ascirAxis Identifier
highlight default link ascirAxisType Special
highlight default link ascirBuiltin Function
highlight default link ascirComment Comment
highlight default link ascirConstant Constant
highlight default link ascirDtype Type
highlight default link ascirKey Label
highlight default link ascirKeyword Keyword
highlight default link ascirNode Identifier
highlight default link ascirNumber Number
highlight default link ascirOp Function
highlight default link ascirProperty Label
highlight default link ascirReference Identifier
highlight default link ascirRule Comment
highlight default link ascirSection Statement
highlight default link ascirString String
highlight default link ascirTitle Title
highlight default link ascirValue Identifier
highlight default link ascirVector Type

let b:current_syntax = 'ascir'
