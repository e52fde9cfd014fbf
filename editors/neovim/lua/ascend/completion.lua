--- Values for the arguments of `:Ascend`. Each source takes the word so far.
local M = {}

local WAIT_MS = 2000

local function request(method, params)
  local client = vim.lsp.get_clients({ name = 'ascend', bufnr = 0 })[1]
  local reply = client and client:request_sync(method, params, WAIT_MS, 0)
  return reply and reply.result or {}
end

local function ask(command, arguments)
  arguments.uri = vim.uri_from_bufnr(0)
  return request('workspace/executeCommand', { command = command, arguments = { arguments } })
end

--- What the server would offer in a picker. It only asks, and edits nothing, while `argument` is missing.
function M.choices(command, argument, fixed)
  return function()
    local choices = ask(command, fixed and fixed() or {}).choices
    return vim.tbl_map(function(option)
      -- A row is offered as its number and its dtypes.
      return option:match('^(%d+):') or option
    end, choices and choices.argument == argument and choices.options or {})
  end
end

function M.socs()
  return vim.tbl_get(ask('ascend.status', {}), 'data', 'socs') or {}
end

function M.operators()
  return vim.tbl_map(function(symbol)
    return symbol.name
  end, request('textDocument/documentSymbol', { textDocument = { uri = vim.uri_from_bufnr(0) } }))
end

function M.paths(lead)
  return vim.tbl_map(function(path)
    return vim.fn.escape(path, ' ')
  end, vim.fn.getcompletion(lead:gsub('\\ ', ' '), 'file'))
end

function M.rules()
  return require('ascend.cli').rule_ids()
end

function M.words(...)
  local words = { ... }
  return function()
    return words
  end
end

return M
