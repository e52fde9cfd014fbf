--- Inlay hints and code lenses, which Neovim leaves off.
local M = {}

-- From 0.12 on, Neovim keeps lenses current by itself.
local REFRESHES_LENSES = vim.lsp.codelens.enable ~= nil

local group = vim.api.nvim_create_augroup('ascend.annotations', {})

--- What the user has switched in this session. It wins over `vim.g.ascend`.
local switched = {}

local function is_on(option)
  if switched[option] ~= nil then
    return switched[option]
  end
  return type(vim.g.ascend) ~= 'table' or vim.g.ascend[option] ~= false
end

local function our_client(buf)
  return vim.lsp.get_clients({ name = 'ascend', bufnr = buf })[1]
end

function M.refresh_lenses(buf)
  if not REFRESHES_LENSES and is_on('code_lenses') and our_client(buf) then
    vim.lsp.codelens.refresh({ bufnr = buf })
  end
end

function M.on_refresh_lenses(err, params, context)
  if REFRESHES_LENSES then
    return vim.lsp.handlers['workspace/codeLens/refresh'](err, params, context)
  end
  local client = vim.lsp.get_client_by_id(context.client_id)
  vim.tbl_map(M.refresh_lenses, vim.tbl_keys(client and client.attached_buffers or {}))
  return vim.NIL
end

local SHOW = {
  inlay_hints = function(buf, on)
    vim.lsp.inlay_hint.enable(on, { bufnr = buf })
  end,
  code_lenses = function(buf, on)
    if REFRESHES_LENSES then
      vim.lsp.codelens.enable(on, { bufnr = buf })
    elseif on then
      M.refresh_lenses(buf)
    else
      vim.lsp.codelens.clear(our_client(buf).id, buf)
    end
  end,
}

function M.attach(buf)
  if not REFRESHES_LENSES then
    vim.api.nvim_clear_autocmds({ group = group, buffer = buf })
    vim.api.nvim_create_autocmd({ 'BufEnter', 'InsertLeave', 'TextChanged' }, {
      group = group,
      buffer = buf,
      callback = function()
        M.refresh_lenses(buf)
      end,
    })
  end
  -- The buffer counts as attached only after `LspAttach`.
  vim.schedule(function()
    for option, show in pairs(SHOW) do
      if is_on(option) and vim.api.nvim_buf_is_loaded(buf) and our_client(buf) then
        show(buf, true)
      end
    end
  end)
end

--- Switches an option in all of the server's buffers; with no `on`, to the other state.
function M.switch(option, on)
  if on == nil then
    on = not is_on(option)
  end
  switched[option] = on
  for _, buf in ipairs(vim.tbl_filter(our_client, vim.api.nvim_list_bufs())) do
    SHOW[option](buf, on)
  end
end

return M
