--- The window that shows results. Each result replaces the last one in its tab page.
local quickfix = require('ascend.quickfix')
local report = require('ascend.report')
local tr = require('ascend.language').tr

local M = {}

local LINKS = vim.api.nvim_create_namespace('ascend.links')

local function viewer_window()
  return vim.iter(vim.api.nvim_tabpage_list_wins(0)):find(function(window)
    return vim.b[vim.api.nvim_win_get_buf(window)].ascend_result ~= nil
  end)
end

local function holds_file(window)
  return vim.bo[vim.api.nvim_win_get_buf(window)].buftype == '' and vim.fn.win_gettype(window) == ''
end

local function open(link)
  if not vim.uv.fs_stat(link.path) and vim.fn.bufloaded(link.path) == 0 then
    return report.error(tr('%s does not exist', link.path))
  end
  local windows = { vim.fn.win_getid(vim.fn.winnr('#')), unpack(vim.api.nvim_tabpage_list_wins(0)) }
  local window = vim.iter(windows):find(holds_file)
  if window then
    vim.api.nvim_set_current_win(window)
    vim.cmd("normal! m'")
  else
    vim.cmd('aboveleft new')
  end
  local buf = vim.fn.bufadd(link.path)
  vim.bo[buf].buflisted = true
  vim.cmd('hide buffer ' .. buf)
  if link.line then
    vim.api.nvim_win_set_cursor(0, { math.min(link.line, vim.api.nvim_buf_line_count(0)), 0 })
    vim.cmd('normal! ^zvzz')
  end
end

local function cursor()
  local row, column = unpack(vim.api.nvim_win_get_cursor(0))
  return row - 1, column
end

--- The link under the cursor, else the next in its line, else the last in its line.
local function follow(links)
  local row, column = cursor()
  local chosen
  for _, link in ipairs(links) do
    if link.row == row and not (chosen and column < chosen.stop) then
      chosen = link
    end
  end
  if chosen then
    open(chosen)
  else
    report.warn(tr('there is no link in this line'))
  end
end

local function move_to_link(links, direction)
  local row, column = cursor()
  local ordered = direction > 0 and links or vim.iter(links):rev():totable()
  local link = vim.iter(ordered):find(function(link)
    return direction * (link.row ~= row and link.row - row or link.start - column) > 0
  end) or ordered[1]
  if link then
    vim.api.nvim_win_set_cursor(0, { link.row + 1, link.start })
  end
end

local function list_links(title, page)
  quickfix.show(title, quickfix.items_of_links(page))
end

local function map_keys(buf, title, page)
  local function map(keys, description, action, ...)
    local arguments = { ... }
    vim.keymap.set('n', keys, function()
      action(unpack(arguments))
    end, { buffer = buf, nowait = true, desc = description })
  end
  map('<CR>', tr('Follow the link'), follow, page.links)
  map('gf', tr('Follow the link'), follow, page.links)
  map('<Tab>', tr('Go to the next link'), move_to_link, page.links, 1)
  map('<S-Tab>', tr('Go to the previous link'), move_to_link, page.links, -1)
  map('gq', tr('Put the links in the quickfix list'), list_links, title, page)
  map('q', tr('Close the result'), vim.api.nvim_buf_delete, buf, {})
end

--- `arguments` are those of the command behind the result: a command typed in the viewer is about the same file.
function M.show(title, markdown, arguments)
  local page = require('ascend.markdown').lay_out(markdown)
  local buf, window = vim.api.nvim_create_buf(false, true), viewer_window()
  vim.api.nvim_buf_set_lines(buf, 0, -1, false, page.lines)
  vim.bo[buf].modifiable, vim.bo[buf].modeline, vim.bo[buf].bufhidden = false, false, 'wipe'
  vim.b[buf].ascend_result = arguments or vim.empty_dict()
  vim.api.nvim_buf_set_name(buf, ('ascend://%d/%s'):format(buf, title))
  if window then
    vim.api.nvim_set_current_win(window)
  else
    vim.cmd('botright split')
  end
  vim.api.nvim_win_set_buf(0, buf)
  vim.bo[buf].filetype = 'markdown'
  pcall(vim.treesitter.start, buf)
  local options = vim.wo[0][0]
  options.number, options.relativenumber, options.spell, options.foldenable = false, false, false, false
  -- Hiding markup would pull a table's columns apart, and so would wrapping it.
  options.conceallevel = 0
  options.wrap, options.linebreak = page.table_width <= vim.api.nvim_win_get_width(0), true
  if vim.fn.winlayout()[1] == 'col' then
    local height = vim.api.nvim_win_text_height(0, {}).all + 1
    vim.api.nvim_win_set_height(0, math.min(height, math.floor(vim.o.lines / 2)))
  end
  for _, link in ipairs(page.links) do
    vim.api.nvim_buf_set_extmark(buf, LINKS, link.row, link.start, { end_col = link.stop, hl_group = 'AscendLink' })
  end
  map_keys(buf, title, page)
end

return M
