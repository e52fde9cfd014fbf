--- Running the server's commands: asking for their choices, showing their results, and cancelling them.
local report = require('ascend.report')
local tr = require('ascend.language').tr

local M = {}

local SLOW_MS = 2000

--- The way to stop each piece of work that is under way.
local running = {}
local commands_running = 0

--- Lets `:Ascend cancel` stop some work. Returns a function to call at its end, which says whether it is still wanted.
function M.track(title, stop)
  running[stop] = true
  vim.defer_fn(function()
    if running[stop] then
      report.info(tr('%s is running; :Ascend cancel stops it', title))
    end
  end, SLOW_MS)
  return function()
    local is_wanted = running[stop]
    running[stop] = nil
    return is_wanted
  end
end

--- Returns whether there was anything to cancel.
function M.cancel()
  local stops = vim.tbl_keys(running)
  running = {}
  for _, stop in ipairs(stops) do
    stop()
  end
  return #stops > 0
end

local function send(client, command, arguments, on_result)
  local id, is_over
  local function end_request()
    commands_running = commands_running - (is_over and 0 or 1)
    is_over = true
  end
  local finish = M.track(command, function()
    end_request()
    if not client:is_stopped() then
      client:cancel_request(id)
    end
  end)
  local params = { command = command, arguments = { arguments } }
  commands_running = commands_running + 1
  -- No buffer is named, so that the server first gets the unsent changes of all of them.
  id = select(
    2,
    client:request('workspace/executeCommand', params, function(err, result)
      end_request()
      if not finish() then
        return
      elseif err then
        return report.error(err.message)
      end
      on_result(result)
    end)
  )
  if not id then
    end_request()
    finish()
    report.error(tr('the server has stopped; see :Ascend log, then :Ascend restart'))
  end
end

--- A command's message is in its result too, and is shown from there only if there is nothing better.
function M.on_show_message(err, params, context)
  if params.type ~= vim.lsp.protocol.MessageType.Info or commands_running == 0 then
    return vim.lsp.handlers['window/showMessage'](err, params, context)
  end
end

local function changes_to(uri)
  local buf = require('ascend.files').buffer_of(vim.uri_to_fname(uri))
  return buf and vim.api.nvim_buf_get_changedtick(buf)
end

function M.commands_of(client)
  return vim.tbl_get(client.server_capabilities, 'executeCommandProvider', 'commands') or {}
end

--- Runs a command until it lacks no choice. `on_result` replaces the usual way of showing the result.
function M.run(client, command, arguments, on_result)
  if not vim.list_contains(M.commands_of(client), command) then
    return report.error(tr('this ascend-lsp has no `%s`; upgrade it (see :checkhealth ascend)', command))
  end
  send(client, command, arguments, function(result)
    local choices = result.choices
    if not choices then
      return (on_result or require('ascend.results').show)(result, command, arguments)
    elseif #choices.options == 0 and not choices.is_typed then
      return report.warn(tr('%s: there is nothing to choose from', choices.prompt))
    end
    local before = changes_to(arguments.uri)
    local function label(option)
      return (choices.labels or {})[vim.fn.index(choices.options, option) + 1] or option
    end
    local function answer(choice)
      if choice and changes_to(arguments.uri) ~= before then
        report.error(tr('the file changed while the question was open; run the command again'))
      elseif choice then
        M.run(client, command, vim.tbl_extend('force', arguments, { [choices.argument] = choice }), on_result)
      end
    end
    if choices.is_typed then
      return vim.ui.input({ prompt = choices.prompt .. ': ' }, answer)
    end
    vim.ui.select(choices.options, { prompt = choices.prompt, kind = 'ascend', format_item = label }, answer)
  end)
end

--- Sends the commands of lenses and code actions through our picker and viewer.
function M.take_over_commands(client)
  for _, name in ipairs(M.commands_of(client)) do
    client.commands[name] = client.commands[name]
      or function(command, context)
        M.run(client, name, command.arguments[1])
        -- Neovim 0.11 hides a lens when it runs.
        require('ascend.annotations').refresh_lenses(context.bufnr)
      end
  end
end

return M
