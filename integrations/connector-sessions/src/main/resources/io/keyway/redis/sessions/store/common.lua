-- KEYS: the shard's expiry index, then the session's hash. docs/formats.md lists the fields.
local index, session = KEYS[1], KEYS[2]

-- How long an expired session waits for a node to run its listeners.
local RETENTION_MILLIS = 3600000

local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)

local function format_integer(number)
  return string.format('%.0f', number)
end

local function read_header()
  local fields = redis.call('HMGET', session, 'format', 'digest', 'created', 'accessed', 'timeout', 'version')
  if fields[1] ~= '1' then
    return nil
  end
  return {
    digest = fields[2], created = fields[3], accessed = tonumber(fields[4]),
    timeout = tonumber(fields[5]), version = fields[6],
  }
end

local function is_expired(header)
  return header.timeout > 0 and header.accessed + header.timeout * 1000 <= now
end

-- Leaves the index alone: a score is only a lower bound, which remove.lua corrects.
local function touch_session(timeout)
  redis.call('HSET', session, 'accessed', format_integer(now))
  if timeout > 0 then
    redis.call('PEXPIRE', session, format_integer(timeout * 1000 + RETENTION_MILLIS))
  end
end

local function schedule_expiry(deadline)
  redis.call('ZADD', index, format_integer(deadline), session)
  local ttl = deadline - now + RETENTION_MILLIS
  if redis.call('PTTL', index) < ttl then
    redis.call('PEXPIRE', index, format_integer(ttl))
  end
end

-- Returns {accessed} if known_version is current. Otherwise appends the other header fields, and
-- name, version and value of each attribute. A value is empty if known_versions has its version.
local function read_snapshot(header, known_version, known_versions)
  if header.version == known_version then
    return {header.accessed}
  end
  local known = {}
  for version in string.gmatch(known_versions, '%S+') do
    known[version] = true
  end
  local reply = {header.accessed, header.version, redis.call('HGET', session, 'id'), header.created, header.timeout}
  for _, field in ipairs(redis.call('HKEYS', session)) do
    if string.sub(field, 1, 2) == 'v:' then
      local name, version = string.sub(field, 3), redis.call('HGET', session, field)
      reply[#reply + 1] = name
      reply[#reply + 1] = version
      reply[#reply + 1] = known[version] and '' or redis.call('HGET', session, 'a:' .. name)
    end
  end
  return reply
end
