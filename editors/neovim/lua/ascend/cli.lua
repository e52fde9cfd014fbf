--- What only the command line offers: checking a workspace, comparing it with git, and the texts of rules.
local files = require('ascend.files')
local quickfix = require('ascend.quickfix')
local report = require('ascend.report')
local requests = require('ascend.requests')
local server = require('ascend.server')
local viewer = require('ascend.viewer')
local language = require('ascend.language')
local tr = require('ascend.language').tr

local M = {}

local COULD_NOT_RUN = 2
local COMPLETION_WAIT_MS = 5000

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

function M.spawn(words, cwd, on_exit)
  local program = M.program()
  program[1] = files.absolute(vim.fn.exepath(program[1]))
  -- With `python -m` as the command, Python would otherwise import from the workspace.
  local own = { NO_COLOR = '1', PYTHONUTF8 = '1', PYTHONSAFEPATH = '1' }
  local env = vim.tbl_extend('force', vim.lsp.config.ascend.cmd_env or {}, own)
  return vim.system(vim.list_extend(program, words), { text = true, cwd = cwd, env = env }, on_exit)
end

--- Paths in the editor's settings are relative to the workspace, and those in flags to the working directory.
local function folder_for(path)
  return path and vim.uv.fs_realpath(files.root(path) or '.') or vim.fn.getcwd()
end

--- Calls back with the output, if there is any. `path` is what the subcommand works on.
local function run(words, path, on_output)
  local program, flags = M.program()
  if not program then
    return report.error(tr("this needs a `cmd` that is a list with the word 'server' (:help ascend-server)"))
  elseif not server.is_installed() then
    return report.error(server.how_to_install())
  elseif path then
    words =
      vim.iter({ words, require('ascend.flags').of(server.settings(), words[1]), flags, { path } }):flatten():totable()
  end
  if language.chosen() then
    table.insert(words, 2, '--language=' .. language.chosen())
  end
  local process
  local finish = requests.track(words[1], function()
    process:kill('sigint')
  end)
  process = M.spawn(
    words,
    folder_for(path),
    vim.schedule_wrap(function(ended)
      if not finish() then
        return
      elseif ended.code >= COULD_NOT_RUN or ended.signal ~= 0 or ended.stdout == '' then
        local reason = vim.trim(ended.stderr)
        report.error(reason ~= '' and reason or tr('`%s` ended without a result', words[1]))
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
  local cwd = folder_for(path)
  -- JSON is English unless a language is asked for.
  run({ 'check', '--format=json', language.current() == 'zh' and '--language=zh' or nil }, path, function(output)
    local findings = vim.json.decode(output).findings
    quickfix.show('check', quickfix.items_of_findings(findings, cwd))
    local count = ({ [0] = tr('no findings'), tr('1 finding') })[#findings] or tr('%d findings', #findings)
    local caveat = has_unsaved_files() and tr('; unsaved changes were not checked') or ''
    report.info(tr('%s in %s%s', count, vim.fn.fnamemodify(path, ':~'), caveat))
  end)
end

function M.describe(path)
  run({ 'describe' }, path, function(text)
    viewer.show('describe', '````text\n' .. text .. '````', { uri = vim.uri_from_fname(path) })
  end)
end

function M.support(dtype, path)
  run({ 'describe', '--format=markdown', dtype and '--dtype=' .. dtype }, path, function(markdown)
    viewer.show('support', markdown, { uri = vim.uri_from_fname(path) })
  end)
end

function M.diff(ref, path)
  if vim.startswith(ref, '-') then
    return report.error(tr('`%s` is not a git ref', ref))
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
