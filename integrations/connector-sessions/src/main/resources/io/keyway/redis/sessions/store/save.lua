-- ARGV: the values below, then name, version and value of each attribute. An empty version
-- deletes the attribute. Returns {previous version, creation time}, or nil if the session has ended.
local is_new, created, digest, new_id, new_digest = ARGV[1] == '1', ARGV[2], ARGV[3], ARGV[4], ARGV[5]
local new_timeout, version, max_bytes = tonumber(ARGV[6]), ARGV[7], tonumber(ARGV[8])
local FIRST_ATTRIBUTE = 9

local header = read_header()
if header then
  if is_expired(header)
      or (not is_new and header.created ~= created) -- Another session now has this key.
      or (new_id ~= '' and header.digest ~= digest) then -- A replaced id cannot obtain a valid one.
    return false
  end
elseif not is_new then
  return false
end

local previous_size = tonumber(redis.call('HGET', session, 'size') or 0)
local size = previous_size
for i = FIRST_ATTRIBUTE, #ARGV, 3 do
  local length = redis.call('HSTRLEN', session, 'a:' .. ARGV[i])
  size = size - (length > 0 and #ARGV[i] + length or 0) + (ARGV[i + 1] ~= '' and #ARGV[i] + #ARGV[i + 2] or 0)
end
if size > max_bytes and size > previous_size then
  return redis.error_reply('SESSIONSIZE the session would exceed its size limit')
end

-- The first write is one that a server without free memory refuses.
redis.call('HSET', session, 'version', version, 'size', format_integer(size))
if not header then
  redis.call('HSET', session, 'format', '1', 'created', created)
end
if new_id ~= '' then
  redis.call('HSET', session, 'id', new_id, 'digest', new_digest)
end
for i = FIRST_ATTRIBUTE, #ARGV, 3 do
  if ARGV[i + 1] == '' then
    redis.call('HDEL', session, 'v:' .. ARGV[i], 'a:' .. ARGV[i])
  else
    redis.call('HSET', session, 'v:' .. ARGV[i], ARGV[i + 1], 'a:' .. ARGV[i], ARGV[i + 2])
  end
end
if new_timeout then
  redis.call('HSET', session, 'timeout', ARGV[6])
  if new_timeout > 0 then
    schedule_expiry(now + new_timeout * 1000)
  else
    redis.call('ZREM', index, session)
    redis.call('PERSIST', session)
  end
end
touch_session(new_timeout or header.timeout)
return header and {header.version, header.created} or {'', created}
