--- The editor's settings as flags, so that the command line agrees with the diagnostics.
local M = {}

local SHARED = 'soc defines include-dirs extra-socs extra-dtypes extra-formats limits exclude respect-gitignore'
local OF_CHECK = 'min-severity select ignore severity per-path-ignores baseline'
local OF_ASCIR = { arch = 'arch', ['ub-size'] = 'ub-size', size = 'sizes' }

local function written(name, key, value)
  if type(key) ~= 'string' then
    return value
  elseif name == 'per-path-ignores' then
    return ('%s:%s'):format(key, table.concat(type(value) == 'table' and value or { value }, ','))
  end
  -- Of an extra SoC, only the name has a flag.
  return type(value) == 'table' and key or ('%s=%s'):format(key, value)
end

local function add(flags, name, setting)
  if type(setting) == 'boolean' then
    return table.insert(flags, (setting and '--' or '--no-') .. name)
  end
  for key, value in vim.spairs(type(setting) == 'table' and setting or { setting }) do
    table.insert(flags, ('--%s=%s'):format(name, written(name, key, value)))
  end
end

function M.of(settings, subcommand)
  local flags = {}
  for name in (subcommand == 'check' and SHARED .. ' ' .. OF_CHECK or SHARED):gmatch('%S+') do
    add(flags, name, settings[name])
  end
  for name, key in vim.spairs(OF_ASCIR) do
    add(flags, name, vim.tbl_get(settings, 'ascir', key))
  end
  return flags
end

return M
