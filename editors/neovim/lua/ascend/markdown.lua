--- Lays out the server's Markdown for a buffer: file links shrink to their labels, and tables are aligned again.
local M = {}

---@class ascend.Link
---@field row integer From 0
---@field start integer Byte column, from 0
---@field stop integer Byte column after the label
---@field path string
---@field line integer?

--- The text with escapes and code spans blanked, so that what is left is markup. Offsets are kept.
local function markup_of(text)
  local parts, at = {}, 1
  while true do
    local first = text:find('[\\`]', at)
    if not first then
      return table.concat(parts) .. text:sub(at)
    end
    local fence = text:match('^`+', first)
    local last = fence and (select(2, text:find('%f[`]' .. fence .. '%f[^`]', first + #fence)) or first + #fence - 1)
    last = last or math.min(first + 1, #text)
    table.insert(parts, text:sub(at, first - 1) .. (' '):rep(last - first + 1))
    at = last + 1
  end
end

local function without_targets(text)
  local markup, shown, links, at = markup_of(text), '', {}, 1
  for first, label_end, uri, after in markup:gmatch('()%[[^][]*()%]%((file://[^)%s]*)%)()') do
    local address, line = uri:match('^([^#]*)#?L?(%d*)')
    shown = shown .. text:sub(at, first - 1)
    local link = { start = #shown, path = vim.uri_to_fname(address), line = tonumber(line) }
    shown = shown .. text:sub(first + 1, label_end - 1)
    link.stop, at = #shown, after
    table.insert(links, link)
  end
  return { text = shown .. text:sub(at), links = links }
end

local function cells_of(line)
  local cells = {}
  for first, after in line:gsub('\\.', '  '):gmatch('|()[^|]+()') do
    table.insert(cells, without_targets(vim.trim(line:sub(first, after - 1))))
  end
  return cells
end

local function aligned(lines)
  local rows, widths = vim.tbl_map(cells_of, lines), {}
  for number, row in ipairs(rows) do
    for column, cell in ipairs(row) do
      cell.is_rule = number == 2 and cell.text:find('^:?%-+:?$')
      widths[column] = math.max(widths[column] or 3, cell.is_rule and 0 or vim.fn.strdisplaywidth(cell.text))
    end
  end
  return vim.tbl_map(function(row)
    local text, links = '|', {}
    for column, cell in ipairs(row) do
      for _, link in ipairs(cell.links) do
        link.start, link.stop = link.start + #text + 1, link.stop + #text + 1
        table.insert(links, link)
      end
      local shown = cell.is_rule and ('-'):rep(widths[column]) or cell.text
      text = ('%s %s%s |'):format(text, shown, (' '):rep(widths[column] - vim.fn.strdisplaywidth(shown)))
    end
    return { text = text, links = links, is_table = true }
  end, rows)
end

local function laid_out(lines)
  local shown, rows, fence = {}, {}, nil
  for _, line in ipairs(lines) do
    if not fence and line:find('^|.*|$') then
      table.insert(rows, line)
    else
      vim.list_extend(shown, aligned(rows))
      rows = {}
      table.insert(shown, fence and { text = line, links = {} } or without_targets(line))
      if not fence then
        fence = line:match('^%s*(```+)[^`]*$')
      elseif vim.trim(line) == fence then
        fence = nil
      end
    end
  end
  return vim.list_extend(shown, aligned(rows))
end

---@return { lines: string[], links: ascend.Link[], table_width: integer }
function M.lay_out(markdown)
  local page = { lines = {}, links = {}, table_width = 0 }
  for number, line in ipairs(laid_out(vim.split(markdown:gsub('\n+$', ''), '\r?\n'))) do
    page.lines[number] = line.text
    page.table_width = math.max(page.table_width, line.is_table and vim.fn.strdisplaywidth(line.text) or 0)
    for _, link in ipairs(line.links) do
      link.row = number - 1
      table.insert(page.links, link)
    end
  end
  return page
end

return M
