--- Applying the edits of commands. Neovim alone would leave a new file empty on disk, and empty one that exists.
local files = require('ascend.files')
local tr = require('ascend.language').tr

local M = {}

local NEW_FILE_MODE = tonumber('666', 8)

--- The buffers that the last edit changed. Each has its `changedtick`, or false if it had unsaved changes before.
local changed_by_us = {}

--- Separates the text of each file to create from the rest of an edit.
local function split(edit)
  local texts, others = {}, {}
  for _, change in ipairs(edit.documentChanges or {}) do
    local uri = change.textDocument and change.textDocument.uri
    if change.kind == 'create' then
      texts[change.uri] = ''
    elseif texts[uri] then
      for _, text_edit in ipairs(change.edits) do
        texts[uri] = texts[uri] .. text_edit.newText
      end
    else
      table.insert(others, change)
    end
  end
  return texts, edit.documentChanges and { documentChanges = others } or edit
end

local function create(path, text, created)
  vim.fn.mkdir(vim.fs.dirname(path), 'p')
  local file, reason = vim.uv.fs_open(path, 'wx', NEW_FILE_MODE)
  if not file then
    error(reason, 0)
  end
  table.insert(created, path)
  local written, failure = vim.uv.fs_write(file, text)
  vim.uv.fs_close(file)
  if written ~= #text then
    error(tr('cannot write %s: %s', path, failure or tr('the disk is full')), 0)
  end
end

local function apply(edit, encoding, created)
  local texts, rest = split(edit)
  for uri, text in vim.spairs(texts) do
    create(vim.uri_to_fname(uri), text, created)
  end
  for uri in pairs(texts) do
    -- A deleted file may still be open, with its old text.
    local buf = files.buffer_of(vim.uri_to_fname(uri))
    if buf then
      vim.api.nvim_buf_call(buf, function()
        vim.cmd('silent edit!')
      end)
    end
  end
  local was_modified, ticks = {}, {}
  for _, buf in ipairs(vim.api.nvim_list_bufs()) do
    was_modified[buf], ticks[buf] = vim.bo[buf].modified, vim.api.nvim_buf_get_changedtick(buf)
  end
  vim.lsp.util.apply_workspace_edit(rest, encoding)
  changed_by_us = {}
  for _, buf in ipairs(vim.api.nvim_list_bufs()) do
    local tick = vim.api.nvim_buf_get_changedtick(buf)
    if vim.bo[buf].modified and tick ~= ticks[buf] then
      changed_by_us[buf] = not was_modified[buf] and tick
    end
  end
end

function M.on_apply_edit(_, params, context)
  local client, created = assert(vim.lsp.get_client_by_id(context.client_id)), {}
  local applied, reason = pcall(apply, params.edit, client.offset_encoding, created)
  if not applied then
    vim.tbl_map(vim.uv.fs_unlink, created)
  end
  return { applied = applied, failureReason = not applied and tostring(reason) or nil }
end

--- Writes a file that the last edit changed, unless that would also write the user's own changes.
function M.save(path)
  local buf = files.buffer_of(path)
  if buf and changed_by_us[buf] == vim.api.nvim_buf_get_changedtick(buf) and not vim.bo[buf].readonly then
    vim.api.nvim_buf_call(buf, function()
      vim.cmd('silent! noautocmd write')
    end)
  end
end

--- Whether the last edit left unsaved changes where the user cannot see them.
function M.has_hidden_changes()
  return vim.iter(pairs(changed_by_us)):any(function(buf)
    return vim.api.nvim_buf_is_loaded(buf) and vim.bo[buf].modified and vim.fn.bufwinid(buf) == -1
  end)
end

return M
