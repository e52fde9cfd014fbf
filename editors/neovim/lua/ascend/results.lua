--- What to do with the result of a command.
local edits = require('ascend.edits')
local quickfix = require('ascend.quickfix')
local report = require('ascend.report')
local viewer = require('ascend.viewer')
local later = require('ascend.language').later
local tr = require('ascend.language').tr

local M = {}

local function list_generated(data)
  vim.tbl_map(edits.save, data.extended)
  local items = {}
  for _, fate in ipairs({ later('created'), later('extended'), later('kept') }) do
    for _, path in ipairs(data[fate]) do
      table.insert(items, { filename = path, lnum = 1, text = tr(fate) })
    end
  end
  -- The server has opened a single file.
  if #items > 1 then
    quickfix.show('generate', items)
  end
end

function M.show(result, command, arguments)
  local left = type(result.data) == 'table' and result.data.left or {}
  if #left > 0 then
    quickfix.show(tr('left to do'), quickfix.items_of_findings(left))
  elseif result.markdown ~= '' then
    return viewer.show(command:gsub('^ascend%.', ''), result.markdown, arguments)
  elseif command == 'ascend.generate' then
    list_generated(result.data)
  end
  local message = result.message ~= '' and result.message or tr('there is nothing to show')
  report.info(message .. (edits.has_hidden_changes() and tr(' (:wall saves the changed files)') or ''))
end

--- Opens the page of a result. Neovim removes the file when it exits.
function M.browse(result)
  local path = vim.fn.tempname() .. '.html'
  local file = assert(io.open(path, 'wb'))
  file:write(result.data.html)
  file:close()
  local _, failure = vim.ui.open(path)
  if failure then
    report.warn(tr('%s; the page is in %s until Neovim exits', failure, path))
  else
    report.info(tr('opened %s', path))
  end
end

local function critical_paths(markdown)
  local page, paths, name = require('ascend.markdown').lay_out(markdown), {}, nil
  for number, line in ipairs(page.lines) do
    name = line:match('^## (.*)') or name
    -- The server's language may come from a settings file.
    if vim.startswith(line, '**Critical path:**') or vim.startswith(line, '**关键路径：**') then
      local items = quickfix.items_of_links(page, number - 1)
      table.insert(paths, { name = name, items = items, left_out = line:match('→ …%D*([%d,]+)[^`]*$') })
    end
  end
  return paths
end

function M.list_critical_path(result)
  local function list(path)
    if path then
      quickfix.show(tr('critical path of %s', path.name), path.items)
      report.info(tr('%d steps%s', #path.items, path.left_out and tr(', and %s more', path.left_out) or ''))
    end
  end
  local paths = critical_paths(result.markdown)
  if #paths == 0 then
    return report.warn(tr('there is no critical path; :Ascend stats says what is known'))
  elseif #paths == 1 then
    return list(paths[1])
  end
  local function format(path)
    return path.name
  end
  vim.ui.select(paths, { prompt = tr('Critical path of'), kind = 'ascend', format_item = format }, list)
end

function M.show_status(result)
  local function or_none(value)
    return type(value) == 'string' and value or tr('none')
  end
  local data = result.data
  report.info(
    tr('version %s, target SoC %s, settings file %s', data.version, or_none(data.soc), or_none(data.settingsFile))
  )
end

return M
