-- Types a sound test and then one with no check, with auto-save on. Arguments: the repository, the file, both texts.
local repository, file, sound, unchecked = unpack(_G.arg)
vim.opt.runtimepath:append(repository)
vim.lsp.enable('testcritic')

local published = {}
local publish = vim.lsp.handlers['textDocument/publishDiagnostics']
vim.lsp.handlers['textDocument/publishDiagnostics'] = function(error, params, context)
  table.insert(published, params)
  return publish(error, params, context)
end

local function wait(what, condition)
  assert(vim.wait(60000, condition, 1), ('no %s: %s'):format(what, vim.inspect(published[#published])))
end

vim.cmd.edit(file)
wait('first result', function()
  return #published > 0
end)
vim.opt.paste = true

-- Runs in insert mode after each key, as an auto-save plugin does.
function _G.after_key()
  vim.cmd('silent update')
  wait('result of a key', function()
    return published[#published].version == vim.lsp.util.buf_versions[vim.api.nvim_get_current_buf()]
  end)
end

local after_key = vim.keycode('<Cmd>lua after_key()<CR>')
local keys = (sound .. unchecked):gsub('.', function(key)
  return key .. after_key
end)
vim.api.nvim_feedkeys('GA' .. keys .. vim.keycode('<Esc>'), 'nx', false)
assert(#published > #sound, 'each key has its result')
for _, params in ipairs(published) do
  assert(#params.diagnostics == 0, vim.inspect(params))
end

vim.cmd.write()
wait('finding', function()
  local found = vim.diagnostic.get(0)
  return #found == 1 and found[1].code == 'no-check'
end)
