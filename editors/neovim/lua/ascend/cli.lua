--- What only the command line offers: checking a workspace, comparing it with git, and the texts of rules.
local files = require('ascend.files')
local quickfix = require('ascend.quickfix')
local report = require('ascend.report')
local requests = require('ascend.requests')
local server = require('ascend.server')
local viewer = require('ascend.viewer')

local M = {}

local COULD_NOT_RUN = 2
local COMPLETION_WAIT_MS = 5000
local SETTINGS_WITH_FLAGS =
  { 'soc', 'defines', 'include-dirs', 'extra-socs', 'extra-dtypes', 'extra-formats', 'min-severity', 'limits' }

--- The configured command before `server`, and the flags after it.
function M.program()
  local cmd = vim.lsp.config.ascend.cmd
  local at = type(cmd) == 'table' and vim.fn.index(cmd, 'server') or -1
  if at > 0 then
    return vim.list_slice(cmd, 1, at),
      vim.tbl_filter(function(flag)
        return flag ~= '--stdio'
      end, vim.list_slice(cmd, at + 2))
  end
end

local function flag_values(name, setting, root)
  local values = {}
  for key, value in vim.spairs(type(setting) == 'table' and setting or { setting }) do
    if name == 'include-dirs' and vim.fn.isabsolutepath(value) == 0 then
      value = vim.fs.joinpath(root, value)
    elseif type(key) == 'string' then
      value = type(value) == 'table' and key or ('%s=%s'):format(key, value)
    end
    table.insert(values, value)
  end
  return values
end

--- The editor's settings as flags, so that the checker agrees with the diagnostics.
local function settings_flags(path)
  local settings, flags = server.settings(), {}
  local root = files.root(path) or vim.fn.getcwd()
  local function add(name, setting)
    for _, value in ipairs(flag_values(name, setting, root)) do
      table.insert(flags, ('--%s=%s'):format(name, value))
    end
  end
  for _, name in ipairs(SETTINGS_WITH_FLAGS) do
    add(name, settings[name])
  end
  local ascir = settings.ascir or {}
  add('arch', ascir.arch)
  add('ub-size', ascir['ub-size'])
  add('size', ascir.sizes)
  return flags
end

function M.spawn(words, on_exit)
  local config = vim.lsp.config.ascend
  local environment = vim.tbl_extend('force', config.cmd_env or {}, { NO_COLOR = '1', PYTHONUTF8 = '1' })
  return vim.system(vim.list_extend(M.program(), words), { text = true, env = environment }, on_exit)
end

--- Calls back with the output, if there is any. `path` is what the subcommand works on.
local function run(words, path, on_output)
  local program, flags = M.program()
  if not program then
    return report.error("this needs a `cmd` that is a list with the word 'server' (:help ascend-server)")
  elseif not server.is_installed() then
    return report.error(server.how_to_install())
  elseif path then
    words = vim.iter({ words, settings_flags(path), flags, { path } }):flatten():totable()
  end
  local process
  local finish = requests.track(words[1], function()
    process:kill('sigint')
  end)
  process = M.spawn(
    words,
    vim.schedule_wrap(function(ended)
      if not finish() then
        return
      elseif ended.code >= COULD_NOT_RUN or ended.signal ~= 0 or ended.stdout == '' then
        local reason = vim.trim(ended.stderr)
        report.error(reason ~= '' and reason or ('`%s` ended without a result'):format(words[1]))
      end
      if ended.stdout ~= '' and ended.signal == 0 then
        on_output(ended.stdout)
      end
    end)
  )
end

local function has_unsaved_files()
  return vim.iter(vim.api.nvim_list_bufs()):any(function(buf)
    return vim.bo[buf].modified and #server.clients(buf) > 0
  end)
end

function M.check(path)
  local cwd = vim.fn.getcwd()
  run({ 'check', '--format=json' }, path, function(output)
    local findings = vim.json.decode(output).findings
    quickfix.show('check', quickfix.items_of_findings(findings, cwd))
    local count = #findings == 1 and '1 finding' or ('%s findings'):format(#findings > 0 and #findings or 'no')
    local caveat = has_unsaved_files() and '; unsaved changes were not checked' or ''
    report.info(('%s in %s%s'):format(count, vim.fn.fnamemodify(path, ':~'), caveat))
  end)
end

function M.describe(path)
  run({ 'describe' }, path, function(text)
    viewer.show('describe', '````text\n' .. text .. '````', { uri = vim.uri_from_fname(path) })
  end)
end

function M.diff(ref, path)
  if vim.startswith(ref, '-') then
    return report.error(('`%s` is not a git ref'):format(ref))
  end
  run({ 'diff', '--format=markdown', ref }, path, function(markdown)
    viewer.show('diff', markdown, { uri = vim.uri_from_fname(path) })
  end)
end

function M.rule(id)
  run({ 'rule', '--format=markdown', id and '--', id }, nil, function(markdown)
    viewer.show('rule', markdown)
  end)
end

local rule_ids

function M.rule_ids()
  if not rule_ids and M.program() and server.is_installed() then
    local ended = M.spawn({ 'rule', '--format=json' }):wait(COMPLETION_WAIT_MS)
    rule_ids = ended
      and ended.code == 0
      and vim.tbl_map(function(rule)
        return rule.id
      end, vim.json.decode(ended.stdout).rules)
  end
  return rule_ids or {}
end

return M
