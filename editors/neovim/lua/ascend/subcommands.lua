--- The subcommands of `:Ascend`.
local annotations = require('ascend.annotations')
local cli = require('ascend.cli')
local completion = require('ascend.completion')
local files = require('ascend.files')
local report = require('ascend.report')
local requests = require('ascend.requests')
local results = require('ascend.results')
local server = require('ascend.server')
local later = require('ascend.language').later
local tr = require('ascend.language').tr

---@class ascend.Subcommand
---@field summary string
---@field run fun(arguments: table, lines?: string[]) `lines` are those of the range
---@field positional? string[] The names of the arguments that need no `name=`, in order
---@field values? table<string, fun(lead: string): string[]> Every argument, with its completion

--- The file in this window, or the one that the result in this window is about.
local function current_path()
  local uri = (vim.b.ascend_result or {}).uri
  return uri and files.absolute(vim.uri_to_fname(uri)) or files.path_of(0)
end

local function path_or_workspace(arguments)
  if arguments.path then
    return files.absolute(arguments.path)
  end
  local path = current_path() or files.absolute('.')
  return files.root(path) or (vim.fn.isdirectory(path) == 1 and path or vim.fs.dirname(path))
end

local function needs_file()
  report.error(tr('this buffer is not a file'))
end

--- Runs a command of the server on `arguments.path`, or else at the cursor.
local function request(command, arguments, on_result)
  local path = arguments.path and files.absolute(arguments.path) or current_path()
  if not path then
    return needs_file()
  end
  local buf, row, column = vim.api.nvim_get_current_buf(), unpack(vim.api.nvim_win_get_cursor(0))
  local line, is_at_cursor = vim.api.nvim_get_current_line(), not arguments.path and files.path_of(buf)
  if is_at_cursor and vim.bo.modified and not server.attach(buf) then
    return
  end
  arguments.path, arguments.uri = nil, vim.uri_from_fname(path)
  server.with_client(path, function(client)
    if is_at_cursor then
      arguments.position = { line = row - 1, character = vim.str_utfindex(line, client.offset_encoding, column, false) }
    end
    requests.run(client, command, arguments, on_result)
  end)
end

local function of_server(command, summary, positional, values)
  local function run(arguments)
    request(command, arguments)
  end
  return { summary = summary, run = run, positional = positional, values = values }
end

local function on_path(summary, run)
  return { summary = summary, run = run, positional = { 'path' }, values = { path = completion.paths } }
end

--- In the viewer, these are about the graph or the comparison that is shown.
local function of_graph(summary, on_result, fixed)
  local subcommand = on_path(summary, function(arguments)
    local shown = not arguments.path and vim.b.ascend_result or {}
    local kept = { position = shown.position, compare = shown.compare, graph = shown.graph }
    request('ascend.showStats', vim.tbl_extend('keep', arguments, fixed or {}, kept), on_result)
  end)
  subcommand.values.graph = completion.words()
  return subcommand
end

local function compare(arguments)
  local function with(baseline)
    if baseline and baseline ~= '' then
      local uri = vim.uri_from_fname(files.absolute(baseline))
      request('ascend.showStats', { path = arguments.path, graph = arguments.graph, compare = uri })
    end
  end
  if arguments.baseline then
    return with(arguments.baseline)
  end
  vim.ui.input({ prompt = tr('Baseline: '), completion = 'file' }, with)
end

local function switch(option, summary)
  local function run(arguments)
    local on = ({ on = true, off = false })[arguments.state]
    if arguments.state and on == nil then
      return report.error(tr('expected `on` or `off`, not `%s`', arguments.state))
    end
    annotations.switch(option, on)
  end
  return { summary = summary, run = run, positional = { 'state' }, values = { state = completion.words('on', 'off') } }
end

local function choose_soc(arguments)
  request('ascend.status', { path = current_path() or '.' }, function(result)
    local function choose(soc)
      if soc and not vim.list_contains(result.data.socs, soc) then
        report.error(tr('unknown SoC `%s`; expected one of %s', soc, table.concat(result.data.socs, ', ')))
      elseif soc then
        server.set_soc(soc)
        report.info(tr('the target SoC is %s', soc))
      end
    end
    if arguments.soc then
      return choose(arguments.soc)
    end
    vim.ui.select(result.data.socs, { prompt = tr('Target SoC'), kind = 'ascend' }, choose)
  end)
end

local function rule_at_cursor()
  for _, diagnostic in ipairs(vim.diagnostic.get(0, { lnum = vim.fn.line('.') - 1 })) do
    if diagnostic.source == 'ascend-lsp' and diagnostic.code then
      return diagnostic.code
    end
  end
end

local function at_cursor()
  local client = server.clients(0)[1]
  return client and { row = 1, position = vim.lsp.util.make_position_params(0, client.offset_encoding).position }
end

--- An edit of the signature. Without its first argument, it asks for all that it could be given.
local function of_signature(command, summary, positional, keywords)
  local values = { operator = completion.operators }
  for _, name in ipairs(vim.list_extend(keywords or {}, positional)) do
    values[name] = name == 'soc' and completion.socs or completion.words()
  end
  local function run(arguments)
    arguments.ask = arguments[positional[1]] == nil
    request(command, arguments)
  end
  return { summary = summary, run = run, positional = positional, values = values }
end

--- The lines of the range, or else the clipboard, or else what was last yanked.
local function explain(_, lines)
  local text = lines and table.concat(lines, '\n') or vim.fn.has('clipboard') == 1 and vim.fn.getreg('+') or ''
  request('ascend.explain', { path = current_path() or '.', text = text ~= '' and text or vim.fn.getreg('"') })
end

local ROW = {
  row = completion.choices('ascend.removeRow', 'row'),
  soc = completion.socs,
  everySoc = completion.words('true', 'false'),
  operator = completion.operators,
}

---@type table<string, ascend.Subcommand>
return {
  dtypes = of_server('ascend.showDtypes', later('Show the dtype table')),
  tiling = of_server(
    'ascend.showTiling',
    later('Show the tiling code'),
    { 'operator' },
    { operator = completion.operators }
  ),
  shards = of_server('ascend.showShards', later('Show the build shards'), { 'soc' }, { soc = completion.socs }),
  coverage = of_server('ascend.coverage', later('Show the dtype rows that no test covers')),
  ['loop-nest'] = of_server('ascend.showLoopNest', later('Show the loop nest of an AscIR dump'), { 'path' }, {
    path = completion.paths,
  }),
  generate = of_server('ascend.generate', later('Generate tests'), { 'kind' }, {
    kind = completion.choices('ascend.generate', 'kind'),
    soc = completion.socs,
    operator = completion.operators,
  }),
  ['duplicate-row'] = of_server(
    'ascend.duplicateRow',
    later('Duplicate a dtype row as another dtype'),
    { 'dtype' },
    vim.tbl_extend('error', ROW, { dtype = completion.choices('ascend.duplicateRow', 'dtype', at_cursor) })
  ),
  ['remove-row'] = of_server('ascend.removeRow', later('Remove a dtype row'), { 'row' }, ROW),
  ['add-soc'] = of_server('ascend.addSoc', later('Add a SoC to the operator'), { 'soc' }, {
    soc = completion.choices('ascend.addSoc', 'soc'),
    like = completion.socs,
    operator = completion.operators,
  }),
  ['add-dtype'] = of_signature('ascend.addDtype', later('Add a dtype like another'), { 'dtype', 'like' }, { 'soc', 'tensor' }),
  ['add-attribute'] = of_signature(
    'ascend.addAttribute',
    later('Add an attribute'),
    { 'name', 'type' },
    { 'default', 'index' }
  ),
  ['add-input'] = of_signature('ascend.addInput', later('Add an input'), { 'name', 'like' }, { 'optional', 'index' }),
  ['add-output'] = of_signature(
    'ascend.addOutput',
    later('Add an output'),
    { 'name', 'like' },
    { 'optional', 'index' }
  ),
  rename = of_signature(
    'ascend.renameMember',
    later('Rename an input, an output or an attribute'),
    { 'member', 'name' }
  ),
  remove = of_signature('ascend.removeMember', later('Remove an input, an output or an attribute'), { 'member' }),
  explain = { summary = later('Explain the error in the range or the clipboard'), run = explain },

  stats = of_graph(later('Show the statistics of a graph dump')),
  ['critical-path'] = of_graph(later("List a graph's critical path"), results.list_critical_path),
  browse = of_graph(later('Draw a graph dump in the browser'), results.browse, { html = true }),
  compare = {
    summary = later('Compare the statistics of two dumps'),
    positional = { 'baseline', 'path' },
    values = { baseline = completion.paths, path = completion.paths, graph = completion.words() },
    run = compare,
  },

  check = on_path(later('Check the workspace'), function(arguments)
    cli.check(path_or_workspace(arguments))
  end),
  describe = on_path(later('Describe a definition or an AscIR dump'), function(arguments)
    local path = arguments.path and files.absolute(arguments.path) or current_path()
    return (path and cli.describe or needs_file)(path)
  end),
  support = {
    summary = later('Show which operators support which SoC, or a dtype'),
    positional = { 'dtype', 'path' },
    values = { dtype = completion.words('bf16', 'float16', 'float', 'int8', 'int32', 'int64'), path = completion.paths },
    run = function(arguments)
      cli.support(arguments.dtype, path_or_workspace(arguments))
    end,
  },
  diff = {
    summary = later('Show how operators changed since a git ref'),
    positional = { 'ref', 'path' },
    values = { ref = completion.words('HEAD'), path = completion.paths },
    run = function(arguments)
      cli.diff(arguments.ref or 'HEAD', path_or_workspace(arguments))
    end,
  },
  rule = {
    summary = later('Explain a rule'),
    positional = { 'id' },
    values = { id = completion.rules },
    run = function(arguments)
      cli.rule(arguments.id or rule_at_cursor())
    end,
  },

  soc = {
    summary = later('Choose the target SoC'),
    positional = { 'soc' },
    values = { soc = completion.socs },
    run = choose_soc,
  },
  status = {
    summary = later('Show the version, the target SoC and the settings file'),
    run = function()
      request('ascend.status', { path = current_path() or '.' }, results.show_status)
    end,
  },
  hints = switch('inlay_hints', later('Switch inlay hints on or off')),
  lenses = switch('code_lenses', later('Switch code lenses on or off')),
  attach = {
    summary = later('Attach the server to this buffer'),
    run = function()
      return (files.path_of(0) and server.attach or needs_file)(vim.api.nvim_get_current_buf())
    end,
  },
  cancel = {
    summary = later('Cancel the running commands'),
    run = function()
      report.info(requests.cancel() and tr('cancelled') or tr('nothing is running'))
    end,
  },
  restart = { summary = later('Restart the server'), run = server.restart },
  log = { summary = later('Open the log'), run = server.show_log },
}
