--- Messages to the user.
local M = {}

local function reporter(level)
  return function(message)
    vim.notify('ascend: ' .. message, level)
  end
end

M.info = reporter(vim.log.levels.INFO)
M.warn = reporter(vim.log.levels.WARN)
M.error = reporter(vim.log.levels.ERROR)

return M
