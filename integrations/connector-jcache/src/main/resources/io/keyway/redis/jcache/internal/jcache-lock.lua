-- Acquires or renews an entry's lock, which uses the fields of a load's claim. Returns -1 on
-- failure, and otherwise the value on acquisition, or 0.
local key, token, lease, isRenewal = KEYS[1], ARGV[1], tonumber(ARGV[2]), ARGV[3] == '1'

local now = math.floor(getTimeMicros() / 1000)
local owner, due = unpack(redis.call('HMGET', key, 'token', 'due'))
if owner ~= token and (isRenewal or (due and tonumber(due) > now)) then
  return -1
end
redis.call('HSET', key, 'token', token, 'due', formatInteger(now + lease))
local value = readValue(key)
if not value and redis.call('PTTL', key) < lease then
  redis.call('PEXPIRE', key, ARGV[2])
end
return not isRenewal and value or 0
