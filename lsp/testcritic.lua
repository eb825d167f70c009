-- Neovim 0.11+ reads this file from the runtime path. Turn it on with `vim.lsp.enable('testcritic')`.

local function run(client, buffer, command, ...)
  client:exec_cmd({
    title = command,
    command = 'testcritic.server.' .. command,
    arguments = { vim.uri_from_bufnr(buffer), ... },
  }, { bufnr = buffer })
end

local function cursor_line()
  return vim.api.nvim_win_get_cursor(0)[1] - 1
end

local subcommands = {
  file = function(client, buffer)
    run(client, buffer, 'critiqueFile')
  end,
  test = function(client, buffer)
    run(client, buffer, 'critiqueTest', cursor_line())
  end,
  prove = function(client, buffer)
    run(client, buffer, 'proveTest', cursor_line())
  end,
  cancel = function(client, buffer)
    client:exec_cmd({ title = 'cancel', command = 'testcritic.server.cancel' }, { bufnr = buffer })
  end,
}
local names = { 'file', 'test', 'prove', 'cancel' }

---@type vim.lsp.Config
return {
  cmd = { 'testcritic', 'lsp' },
  filetypes = { 'python', 'go', 'javascript', 'javascriptreact', 'typescript', 'typescriptreact' },
  root_markers = { '.git', 'testcritic.toml', 'pyproject.toml', 'go.mod', 'package.json' },
  -- The server finds each file's project by itself. One process for all of them keeps one token budget.
  reuse_client = function(client, config)
    return client.name == config.name
  end,
  on_attach = function(client, buffer)
    -- Neovim calls every write manual. One that comes while the user is inserting text is a plugin's auto-save.
    vim.api.nvim_create_autocmd('BufWritePre', {
      group = vim.api.nvim_create_augroup('testcritic.' .. buffer, {}),
      buffer = buffer,
      callback = function()
        if vim.fn.mode():match('^[iR]') then
          client:notify('textDocument/willSave', {
            textDocument = { uri = vim.uri_from_bufnr(buffer) },
            reason = vim.lsp.protocol.TextDocumentSaveReason.AfterDelay,
          })
        end
      end,
    })
    vim.api.nvim_buf_create_user_command(buffer, 'Critique', function(call)
      local subcommand = subcommands[call.fargs[1] or 'file']
      if subcommand then
        subcommand(client, buffer)
      else
        vim.notify(':Critique takes one of: ' .. table.concat(names, ', '), vim.log.levels.ERROR)
      end
    end, {
      nargs = '?',
      desc = 'Have testcritic read this file, or read or prove the test at the cursor',
      complete = function(lead)
        return vim.tbl_filter(function(name)
          return vim.startswith(name, lead)
        end, names)
      end,
    })
  end,
}
