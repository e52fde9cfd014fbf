--- The language of the plugin's own messages. Neovim's gettext reads no catalogue but its own.
local M = {}

local catalogue

local function translations()
  local found, text =
    {}, table.concat(vim.fn.readfile(vim.api.nvim_get_runtime_file('po/ascend.zh.po', false)[1]), '\n')
  for english, chinese in text:gmatch('\nmsgid ("[^\n]+")\nmsgstr ("[^\n]+")') do
    found[vim.json.decode(english)] = vim.json.decode(chinese)
  end
  return found
end

--- That of the editor's settings, if they have one.
function M.chosen()
  return vim.tbl_get(vim.lsp.config.ascend or {}, 'settings', 'ascend-lsp', 'language')
end

function M.current()
  local locale = vim.env.LANGUAGE or vim.env.LC_ALL or vim.env.LC_MESSAGES or vim.env.LANG or vim.v.lang
  return M.chosen() or (locale:find('^zh') or locale:find('^Chinese')) and 'zh' or 'en'
end

--- Marks a text that is translated when it is shown.
function M.later(template)
  return template
end

function M.tr(template, ...)
  if M.current() == 'zh' then
    catalogue = catalogue or translations()
    template = catalogue[template] or template
  end
  return template:format(...)
end

return M
