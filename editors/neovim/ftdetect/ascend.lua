local function by_content(_, buf)
  return buf and require('ascend.files').dump_filetype(buf)
end

vim.filetype.add({
  extension = { tifwkgr = 'tifwkgr' },
  pattern = {
    -- A function that returns nothing leaves the file to Neovim's own rules.
    ['.+%.txt'] = by_content,
    -- Not `.*`, which is a key that other plugins set.
    ['..*'] = { by_content, { priority = -math.huge } },
  },
})
