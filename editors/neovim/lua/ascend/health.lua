--- `:checkhealth ascend`.
local tr = require('ascend.language').tr

local M = {}

local health = vim.health
local WAIT_MS = 30000
local COMMANDS = [[
  ascend.addSoc ascend.coverage ascend.duplicateRow ascend.generate ascend.removeRow ascend.showDtypes
  ascend.showLoopNest ascend.showShards ascend.showStats ascend.showTiling ascend.status
]]

local function check_options()
  local options = vim.g.ascend or {}
  if type(options) ~= 'table' then
    return health.error(tr('`vim.g.ascend` is not a table'), tr('Example: vim.g.ascend = { inlay_hints = false }'))
  end
  for name, value in vim.spairs(options) do
    if (name ~= 'inlay_hints' and name ~= 'code_lenses') or type(value) ~= 'boolean' then
      local advice = tr('The options are `inlay_hints` and `code_lenses`, each true or false')
      health.warn(tr('`vim.g.ascend.%s` is ignored', name), advice)
    end
  end
end

local function check_setup(server)
  if server.is_enabled() then
    health.ok(tr('The server is enabled'))
  else
    health.error(tr('The server is not enabled'), tr("Add vim.lsp.enable('ascend') to your init.lua"))
  end
  if vim.fn.exists('#filetypedetect') == 0 then
    health.error(tr('File types are not detected, so no server starts'), tr('Run :filetype plugin on'))
  end
  local settings = vim.lsp.config.ascend.settings or {}
  if next(settings) and not settings['ascend-lsp'] then
    local advice = tr("Write them as settings = { ['ascend-lsp'] = { soc = 'ascend910b' } }")
    health.warn(tr('`settings` has no section `ascend-lsp`'), advice)
  end
  check_options()
end

local function check_program(server)
  local cli = require('ascend.cli')
  if not server.is_installed() then
    return health.error(tr('The server is not installed'), server.how_to_install())
  elseif not cli.program() then
    local advice = tr("Use a list with the word 'server', such as { '/path/to/ascend-lsp', 'server' }")
    return health.warn(tr('`cmd` does not say how to run `check`, `diff`, `describe` and `rule`'), advice)
  end
  local path = vim.fn.exepath(cli.program()[1])
  local started, process = pcall(cli.spawn, { '--version' })
  local ended = started and process:wait(WAIT_MS) or { stderr = started and tr('it does not answer') or process }
  if ended.code == 0 then
    health.ok(tr('%s at %s', vim.trim(ended.stdout), path))
  else
    local advice = tr('Install it again, with Python 3.10 or newer')
    health.error(tr('%s does not run: %s', path, vim.trim(ended.stderr or '')), advice)
  end
end

local function check_client(client)
  local name = tr('Server %d in %s', client.id, client.root_dir or tr('no workspace'))
  if not client.initialized then
    return health.warn(tr('%s is still starting', name), tr('If it stays so, read :Ascend log'))
  end
  local offered = require('ascend.requests').commands_of(client)
  local missing = vim.tbl_filter(function(command)
    return not vim.list_contains(offered, command)
  end, vim.split(COMMANDS, '%s+', { trimempty = true }))
  if #missing > 0 then
    local advice = tr('Install the server from the same checkout as the plugin, then run :Ascend restart')
    health.warn(tr('%s is older than the plugin, and lacks %s', name, table.concat(missing, ', ')), advice)
  else
    health.ok(tr('%s, open files: %d', name, vim.tbl_count(client.attached_buffers)))
  end
end

local function check_clients(server)
  local files = require('ascend.files')
  vim.tbl_map(check_client, server.clients())
  if #server.clients() == 0 then
    health.info(tr('No server is running. One starts when a file of an operator, or a dump, is opened'))
  end
  for _, buf in ipairs(vim.api.nvim_list_bufs()) do
    if vim.api.nvim_buf_is_loaded(buf) and #server.clients(buf) == 0 and files.is_ours(buf) then
      health.warn(tr('%s has no server', files.path_of(buf)), tr('Read :Ascend log, then run :Ascend restart'))
    end
  end
  health.info(tr('The log is %s', vim.lsp.log.get_filename()))
end

function M.check()
  health.start(tr('Setup'))
  if vim.fn.has('nvim-0.11') == 0 then
    return health.error(tr('Neovim is older than 0.11'), tr('Install a release from https://neovim.io'))
  end
  local server = require('ascend.server')
  check_setup(server)
  health.start(tr('Program'))
  check_program(server)
  health.start(tr('Running servers'))
  check_clients(server)
end

return M
