vim.bo.commentstring = '# %s'
vim.wo[0][0].foldmethod = 'expr'
vim.wo[0][0].foldexpr = 'v:lua.vim.lsp.foldexpr()'
vim.wo[0][0].foldlevel = 99
vim.b.undo_ftplugin = 'setlocal commentstring< foldmethod< foldexpr< foldlevel<'
