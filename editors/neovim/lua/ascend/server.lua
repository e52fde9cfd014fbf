--- Finding, starting and restarting the server.
local files = require('ascend.files')
local report = require('ascend.report')
local tr = require('ascend.language').tr

local M = {}

local PROGRAM = 'ascend-lsp'
local POLL_MS = 50

--- The active Python environment, then PATH, then where `pip install --user` and pipx put programs.
--- A workspace never chooses the program, so its `.venv` counts only once it is activated.
function M.find()
  local scripts = vim.fn.has('win32') == 1 and 'Scripts' or 'bin'
  for _, variable in ipairs({ 'VIRTUAL_ENV', 'CONDA_PREFIX' }) do
    local program = vim.env[variable] and vim.fs.joinpath(vim.env[variable], scripts, PROGRAM)
    if program and vim.fn.executable(program) == 1 then
      return vim.fn.exepath(program)
    end
  end
  local own = vim.fs.normalize('~/.local/bin/' .. PROGRAM)
  return vim.fn.executable(PROGRAM) == 0 and vim.fn.executable(own) == 1 and own or PROGRAM
end

function M.is_enabled()
  -- The first releases of 0.11 have no `is_enabled`.
  return vim.lsp.is_enabled == nil or vim.lsp.is_enabled('ascend')
end

function M.is_installed()
  local cmd = vim.lsp.config.ascend.cmd
  return type(cmd) ~= 'table' or vim.fn.executable(cmd[1]) == 1
end

function M.how_to_install()
  local checkout = vim.fn.fnamemodify(debug.getinfo(1, 'S').source:sub(2), ':p:h:h:h:h:h')
  local is_checkout = vim.uv.fs_stat(vim.fs.joinpath(checkout, 'server', 'ascend_lsp')) ~= nil
  return tr(
    'cannot find `%s`. Run `pip install %s`, then :Ascend restart; or set `cmd` (:help ascend-server)',
    vim.lsp.config.ascend.cmd[1],
    is_checkout and vim.fn.shellescape(checkout) or 'PATH/TO/ascend-lsp'
  )
end

function M.clients(buf)
  return vim.lsp.get_clients({ name = 'ascend', bufnr = buf, _uninitialized = true })
end

--- Starts the server of a path's workspace, or reuses it. Returns its client, which may not be ready yet.
local function start(path, options)
  if not M.is_installed() then
    return report.error(M.how_to_install())
  end
  local config = vim.deepcopy(vim.lsp.config.ascend)
  config.root_dir = type(config.root_dir) == 'string' and config.root_dir or files.root(path)
  local id = vim.lsp.start(config, vim.tbl_extend('keep', options, { reuse_client = config.reuse_client }))
  return id and vim.lsp.get_client_by_id(id)
end

function M.attach(buf)
  return M.clients(buf)[1] or start(files.path_of(buf), { bufnr = buf })
end

local function wants(buf)
  return vim.api.nvim_buf_is_loaded(buf) and #M.clients(buf) == 0 and not vim.b[buf].ascend_was_attached
end

--- Asks the configured `root_dir`, so that a user's own has the last word here too.
function M.attach_if_ours(buf)
  local config = vim.lsp.config.ascend
  if not (M.is_enabled() and wants(buf) and files.path_of(buf) and M.is_installed()) then
    return
  elseif config.filetypes and not vim.list_contains(config.filetypes, vim.bo[buf].filetype) then
    return
  elseif type(config.root_dir) == 'function' then
    config.root_dir(buf, function(root)
      local own = vim.deepcopy(config)
      own.root_dir = root
      vim.lsp.start(own, { bufnr = buf, reuse_client = config.reuse_client })
    end)
  end
end

function M.attach_open_files()
  vim.tbl_map(M.attach_if_ours, vim.api.nvim_list_bufs())
end

--- The client that has a path open, if one does.
function M.client_of(path)
  local buf = files.buffer_of(path)
  return buf and M.clients(buf)[1]
end

--- Calls back with a client that is ready to answer for a path, whether or not the path is open.
function M.with_client(path, callback)
  local client = M.client_of(path) or start(path, { attach = false })
  local function when_ready()
    if client:is_stopped() then
      report.error(tr('the server stopped while starting; see :Ascend log and :checkhealth ascend'))
    elseif client.initialized then
      callback(client)
    else
      vim.defer_fn(when_ready, POLL_MS)
    end
  end
  if client then
    when_ready()
  end
end

local is_restarting = false

function M.restart()
  if is_restarting then
    return
  end
  is_restarting = true
  require('ascend.requests').cancel()
  -- The server keeps nothing that a forced stop could lose, and a stuck one would not answer a request to stop.
  local stopping = M.clients()
  for _, client in ipairs(stopping) do
    client:stop(true)
  end
  local function when_stopped()
    for _, client in ipairs(stopping) do
      if vim.lsp.get_client_by_id(client.id) then
        return vim.defer_fn(when_stopped, POLL_MS)
      end
    end
    is_restarting = false
    -- This makes Neovim read the configuration again, and so look for the program again.
    vim.lsp.config('ascend', {})
    if not M.is_installed() then
      return report.error(M.how_to_install())
    end
    for _, buf in ipairs(vim.api.nvim_list_bufs()) do
      if vim.b[buf].ascend_was_attached and vim.api.nvim_buf_is_loaded(buf) and files.path_of(buf) then
        M.attach(buf)
      end
    end
    M.attach_open_files()
  end
  when_stopped()
end

--- The settings that the editor gives the server.
function M.settings()
  return vim.tbl_get(vim.lsp.config.ascend, 'settings', 'ascend-lsp') or {}
end

--- Sets the target SoC of running and later servers.
function M.set_soc(soc)
  local change = { [PROGRAM] = { soc = soc } }
  vim.lsp.config('ascend', { settings = change })
  for _, client in ipairs(M.clients()) do
    client.settings = vim.tbl_deep_extend('force', client.settings, change)
    client:notify('workspace/didChangeConfiguration', { settings = client.settings })
  end
end

function M.show_log()
  local path = vim.lsp.log.get_filename()
  vim.cmd.sview({ args = { path }, magic = { file = false, bar = false } })
  vim.cmd('normal! G')
end

return M
