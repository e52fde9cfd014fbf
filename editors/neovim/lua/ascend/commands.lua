--- `:Ascend`: reading and completing its words.
local completion = require('ascend.completion')
local report = require('ascend.report')
local SUBCOMMANDS = require('ascend.subcommands')
local tr = require('ascend.language').tr

local M = {}

local BOOLEANS = { ['true'] = true, ['false'] = false }

local function sorted_keys(map)
  local keys = vim.tbl_keys(map)
  table.sort(keys)
  return keys
end

local function named(subcommand, word)
  local name, value = word:match('^(%a+)=(.*)')
  if name and (subcommand.values or {})[name] then
    return name, value
  end
end

local function next_positional(subcommand, arguments)
  return vim.iter(subcommand.positional or {}):find(function(name)
    return arguments[name] == nil
  end)
end

--- Returns the arguments, and the first word that fits none.
local function parse(subcommand, words)
  local arguments = {}
  for _, word in ipairs(words) do
    local name, value = named(subcommand, word)
    local takes_paths = (subcommand.values or {}).path
    if name then
      arguments[name] = value
      if name == 'everySoc' and BOOLEANS[value] ~= nil then
        arguments[name] = BOOLEANS[value]
      end
    elseif word:find('=') and not takes_paths then
      return arguments, word
    elseif next_positional(subcommand, arguments) then
      arguments[next_positional(subcommand, arguments)] = word
    elseif takes_paths then
      -- A path comes last, so its spaces need no backslash.
      arguments.path = arguments.path .. ' ' .. word
    else
      return arguments, word
    end
  end
  return arguments
end

local function keywords(subcommand)
  return vim.tbl_filter(function(name)
    return not vim.list_contains(subcommand.positional or {}, name)
  end, sorted_keys(subcommand.values or {}))
end

local function usage(name)
  local words = { ':Ascend', name }
  for _, argument in ipairs(SUBCOMMANDS[name].positional or {}) do
    table.insert(words, ('[%s]'):format(argument:upper()))
  end
  for _, argument in ipairs(keywords(SUBCOMMANDS[name])) do
    table.insert(words, ('[%s=...]'):format(argument))
  end
  return table.concat(words, ' ')
end

local function pick_subcommand()
  local function format(name)
    return ('%-14s %s'):format(name, tr(SUBCOMMANDS[name].summary))
  end
  vim.ui.select(sorted_keys(SUBCOMMANDS), { prompt = 'Ascend', kind = 'ascend', format_item = format }, function(name)
    if name then
      M.run({ name })
    end
  end)
end

function M.run(words, lines)
  local name = words[1]
  if not name then
    return pick_subcommand()
  elseif not SUBCOMMANDS[name] then
    return report.error(tr('there is no `%s`; expected %s', name, table.concat(sorted_keys(SUBCOMMANDS), ', ')))
  end
  local arguments, extra = parse(SUBCOMMANDS[name], vim.list_slice(words, 2))
  if extra then
    return report.error(tr('unexpected `%s`; usage: %s', extra, usage(name)))
  end
  SUBCOMMANDS[name].run(arguments, lines)
end

local function starting_with(lead, words)
  return vim.tbl_filter(function(word)
    return vim.startswith(word, lead)
  end, words)
end

local function values_for(source, lead)
  -- Neovim has matched paths already, and may have expanded `~` in them.
  return source == completion.paths and source(lead) or starting_with(lead, source(lead))
end

local function candidates(subcommand, words, lead)
  local name, value = named(subcommand, lead)
  if name then
    return vim.tbl_map(function(option)
      return name .. '=' .. option
    end, values_for(subcommand.values[name], value))
  end
  local arguments = parse(subcommand, words)
  local positional = next_positional(subcommand, arguments)
  local found = positional and values_for(subcommand.values[positional], lead) or {}
  for _, keyword in ipairs(starting_with(lead, keywords(subcommand))) do
    if arguments[keyword] == nil then
      table.insert(found, keyword .. '=')
    end
  end
  return found
end

function M.complete(lead, line)
  local before = line:sub(1, #line - #lead):gsub('\\ ', '_'):match('%f[%a]A%a*%s(.*)') or ''
  local words = vim.split(before, '%s+', { trimempty = true })
  if #words == 0 then
    return starting_with(lead, sorted_keys(SUBCOMMANDS))
  end
  return SUBCOMMANDS[words[1]] and candidates(SUBCOMMANDS[words[1]], vim.list_slice(words, 2), lead) or {}
end

return M
