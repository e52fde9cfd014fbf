--- What to do with the result of a command.
local edits = require('ascend.edits')
local quickfix = require('ascend.quickfix')
local report = require('ascend.report')
local viewer = require('ascend.viewer')

local M = {}

local function list_generated(data)
  vim.tbl_map(edits.save, data.extended)
  local items = {}
  for _, fate in ipairs({ 'created', 'extended', 'kept' }) do
    for _, path in ipairs(data[fate]) do
      table.insert(items, { filename = path, lnum = 1, text = fate })
    end
  end
  quickfix.show('generate', items)
end

function M.show(result, command, arguments)
  if result.markdown ~= '' then
    return viewer.show(command:gsub('^ascend%.', ''), result.markdown, arguments)
  elseif command == 'ascend.generate' then
    list_generated(result.data)
  end
  local message = result.message ~= '' and result.message or 'there is nothing to show'
  report.info(message .. (edits.has_hidden_changes() and ' (:wall saves the changed files)' or ''))
end

--- Opens the page of a result. Neovim removes the file when it exits.
function M.browse(result)
  local path = vim.fn.tempname() .. '.html'
  local file = assert(io.open(path, 'wb'))
  file:write(result.data.html)
  file:close()
  local _, failure = vim.ui.open(path)
  if failure then
    report.warn(('%s; the page is in %s until Neovim exits'):format(failure, path))
  else
    report.info('opened ' .. path)
  end
end

function M.show_status(result)
  local function or_none(value)
    return type(value) == 'string' and value or 'none'
  end
  local data = result.data
  report.info(
    ('version %s, target SoC %s, settings file %s'):format(data.version, or_none(data.soc), or_none(data.settingsFile))
  )
end

return M
