-- A folder that joins 'runtimepath' after start-up has not had its plugin files read.
vim.cmd.runtime('plugin/ascend.lua')

---@type vim.lsp.Config
return {
  cmd = { require('ascend.server').find(), 'server' },
  -- There is no `filetypes`: C++, JSON, CSV and the rest are ours only in some places.
  root_dir = function(buf, attach)
    local files = require('ascend.files')
    if files.is_ours(buf) then
      attach(files.root(vim.api.nvim_buf_get_name(buf)))
    end
  end,
  -- Neovim sends no locale, and its settings only after the server has chosen a language.
  before_init = function(params)
    local language = require('ascend.language')
    params.locale = language.current()
    if language.chosen() then
      params.initializationOptions =
        vim.tbl_extend('keep', params.initializationOptions or {}, { language = language.chosen() })
    end
  end,
  capabilities = {
    experimental = { ascendPicker = true, ascendViewer = true, ascendFiles = true },
    workspace = { codeLens = { refreshSupport = true } },
  },
  handlers = {
    ['workspace/applyEdit'] = function(...)
      return require('ascend.edits').on_apply_edit(...)
    end,
    ['workspace/codeLens/refresh'] = function(...)
      return require('ascend.annotations').on_refresh_lenses(...)
    end,
    ['window/showMessage'] = function(...)
      return require('ascend.requests').on_show_message(...)
    end,
  },
}
