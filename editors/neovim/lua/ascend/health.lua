--- `:checkhealth ascend`.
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
    return health.error('`vim.g.ascend` is not a table', 'Example: vim.g.ascend = { inlay_hints = false }')
  end
  for name, value in vim.spairs(options) do
    if (name ~= 'inlay_hints' and name ~= 'code_lenses') or type(value) ~= 'boolean' then
      local advice = 'The options are `inlay_hints` and `code_lenses`, each true or false'
      health.warn(('`vim.g.ascend.%s` is ignored'):format(name), advice)
    end
  end
end

local function check_setup(server)
  if server.is_enabled() then
    health.ok('The server is enabled')
  else
    health.error('The server is not enabled', "Add vim.lsp.enable('ascend') to your init.lua")
  end
  if vim.fn.exists('#filetypedetect') == 0 then
    health.error('File types are not detected, so no server starts', 'Run :filetype plugin on')
  end
  local settings = vim.lsp.config.ascend.settings or {}
  if next(settings) and not settings['ascend-lsp'] then
    local advice = "Write them as settings = { ['ascend-lsp'] = { soc = 'ascend910b' } }"
    health.warn('`settings` has no section `ascend-lsp`', advice)
  end
  check_options()
end

local function check_program(server)
  local cli = require('ascend.cli')
  if not server.is_installed() then
    return health.error('The server is not installed', server.how_to_install())
  elseif not cli.program() then
    local advice = "Use a list with the word 'server', such as { '/path/to/ascend-lsp', 'server' }"
    return health.warn('`cmd` does not say how to run `check`, `diff`, `describe` and `rule`', advice)
  end
  local path = vim.fn.exepath(cli.program()[1])
  local started, process = pcall(cli.spawn, { '--version' })
  local ended = started and process:wait(WAIT_MS) or { stderr = started and 'it does not answer' or process }
  if ended.code == 0 then
    health.ok(('%s at %s'):format(vim.trim(ended.stdout), path))
  else
    local advice = 'Install it again, with Python 3.10 or newer'
    health.error(('%s does not run: %s'):format(path, vim.trim(ended.stderr or '')), advice)
  end
end

local function check_client(client)
  local name = ('Server %d in %s'):format(client.id, client.root_dir or 'no workspace')
  if not client.initialized then
    return health.warn(name .. ' is still starting', 'If it stays so, read :Ascend log')
  end
  local offered = require('ascend.requests').commands_of(client)
  local missing = vim.tbl_filter(function(command)
    return not vim.list_contains(offered, command)
  end, vim.split(COMMANDS, '%s+', { trimempty = true }))
  if #missing > 0 then
    local advice = 'Install the server from the same checkout as the plugin, then run :Ascend restart'
    health.warn(('%s is older than the plugin, and lacks %s'):format(name, table.concat(missing, ', ')), advice)
  else
    health.ok(('%s, open files: %d'):format(name, vim.tbl_count(client.attached_buffers)))
  end
end

local function check_clients(server)
  local files = require('ascend.files')
  vim.tbl_map(check_client, server.clients())
  if #server.clients() == 0 then
    health.info('No server is running. One starts when a file of an operator, or a dump, is opened')
  end
  for _, buf in ipairs(vim.api.nvim_list_bufs()) do
    if vim.api.nvim_buf_is_loaded(buf) and #server.clients(buf) == 0 and files.is_ours(buf) then
      health.warn(files.path_of(buf) .. ' has no server', 'Read :Ascend log, then run :Ascend restart')
    end
  end
  health.info('The log is ' .. vim.lsp.log.get_filename())
end

function M.check()
  health.start('Setup')
  if vim.fn.has('nvim-0.11') == 0 then
    return health.error('Neovim is older than 0.11', 'Install a release from https://neovim.io')
  end
  local server = require('ascend.server')
  check_setup(server)
  health.start('Program')
  check_program(server)
  health.start('Running servers')
  check_clients(server)
end

return M
