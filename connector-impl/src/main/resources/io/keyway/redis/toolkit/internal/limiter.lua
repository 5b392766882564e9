-- The start of both limiters' scripts.
local time = redis.call('TIME')
local now = time[1] * 1000000 + time[2]

-- For a refusal: the key's TTL is too short if it was set before the period was lengthened.
local function extendTtl(minTtlMicros)
  local minTtlMillis = math.ceil(minTtlMicros / 1000)
  if redis.call('PTTL', KEYS[1]) < minTtlMillis then
    redis.call('PEXPIRE', KEYS[1], string.format('%d', minTtlMillis + 1))
  end
end
