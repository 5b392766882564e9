-- Applies an XA branch on a server that is above maxmemory. Once a script has written, the server
-- no longer rejects its commands for lack of memory, so the record is deleted first.
-- KEYS: the record, the index, and the owner key.
-- ARGV: the record's expected header, the committed record, its TTL in milliseconds, the index
-- entry to remove or '', and then for each command its argument count and its arguments.
-- Returns nil if the record has changed, and otherwise an error message or '' for each command.

-- Scripts cannot call EVAL, so this compiles the source of the EVAL command at ARGV[first..last].
local function run_script(first, last)
  local source = string.gsub(ARGV[first + 1], '^#![^\n]*', '')
  local script = assert(loadstring('local KEYS, ARGV = ... ' .. source, '@user_script'))
  local last_key = first + 2 + tonumber(ARGV[first + 2])
  return script({unpack(ARGV, first + 3, last_key)}, {unpack(ARGV, last_key + 1, last)})
end

local function run_command(first, last)
  if string.sub(string.upper(ARGV[first]), 1, 4) ~= 'EVAL' then
    return redis.pcall(unpack(ARGV, first, last))
  end
  local succeeded, result = pcall(run_script, first, last)
  redis.setresp(2)
  if succeeded or type(result) == 'table' then
    return result
  end
  return {err = 'ERR ' .. tostring(result)}
end

if redis.call('GETRANGE', KEYS[1], 0, #ARGV[1] - 1) ~= ARGV[1] then
  return false
end
redis.call('DEL', KEYS[1], KEYS[3])
redis.call('SET', KEYS[1], ARGV[2], 'PX', ARGV[3])
if ARGV[4] ~= '' then
  redis.call('SREM', KEYS[2], ARGV[4])
end
local errors, position = {}, 5
while position <= #ARGV do
  local last = position + tonumber(ARGV[position])
  local reply = run_command(position + 1, last)
  errors[#errors + 1] = type(reply) == 'table' and type(reply.err) == 'string' and reply.err or ''
  position = last + 1
end
return errors
