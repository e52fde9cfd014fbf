vim.bo.commentstring = '/* %s */'
-- One operation can run to thousands of characters.
vim.wo[0][0].wrap = false
vim.b.undo_ftplugin = 'setlocal commentstring< wrap<'
