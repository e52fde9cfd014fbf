-- Runs the Lua that a test sends, one JSON line each way, and stands in for the user at prompts.
_G.seen = { messages = {}, questions = {}, opened = {} }

function vim.notify(message, level)
  if level == vim.log.levels.ERROR or message:find('quit with exit code') then
    seen.error = message
  end
  table.insert(seen.messages, message)
end

function vim.ui.select(items, options, on_choice)
  local function choose(index)
    on_choice(items[index], index)
  end
  local labels = vim.tbl_map(options.format_item or tostring, items)
  table.insert(seen.questions, { prompt = options.prompt, options = labels, choose = choose })
end

function vim.ui.open(path)
  table.insert(seen.opened, path)
end

local function evaluate(line)
  local request = vim.json.decode(line)
  local ok, value = pcall(function()
    return assert(loadstring(request.code))(unpack(request.arguments))
  end)
  return vim.json.encode({ ok = ok, value = vim.F.if_nil(value, vim.NIL) })
end

local unfinished = ''
vim.fn.stdioopen({
  on_stdin = function(channel, parts)
    if #parts == 1 and parts[1] == '' then
      return vim.cmd('qall!')
    end
    parts[1] = unfinished .. parts[1]
    unfinished = table.remove(parts)
    for _, line in ipairs(parts) do
      vim.schedule(function()
        vim.fn.chansend(channel, evaluate(line) .. '\n')
      end)
    end
  end,
})
