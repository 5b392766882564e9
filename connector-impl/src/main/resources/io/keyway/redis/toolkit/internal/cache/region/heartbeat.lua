-- Renews or ends a member's lease. KEYS[1] maps each member to its lease's deadline.
-- Returns the time, the epoch, the earliest deadline, and the members.
local key, self = KEYS[1], ARGV[1]
local deadline = tonumber(ARGV[2]) -- Negative to leave. One in the past extends nothing.
local discard = ARGV[3] == '1'
local dropAfter = tonumber(ARGV[4]) -- Negative to drop no member.
local ttlMillis = ARGV[5]

local epoch = redis.call('HGET', key, 'epoch')
if not epoch then
  -- Redis lost the key. The members that the caller knows count as expired until they renew.
  for index = 6, #ARGV do
    redis.call('HSET', key, ARGV[index], formatTime(now))
  end
end
if deadline < 0 then
  redis.call('HDEL', key, self)
else
  local previous = tonumber(redis.call('HGET', key, self)) or 0
  redis.call('HSET', key, self, formatTime(math.max(deadline, previous, now)))
end

local earliest, members = math.huge, {}
local fields = redis.call('HGETALL', key)
for index = 1, #fields, 2 do
  local member, memberDeadline = fields[index], tonumber(fields[index + 1])
  if member ~= 'epoch' then
    if dropAfter >= 0 and memberDeadline + dropAfter < now then
      redis.call('HDEL', key, member)
      discard = true
    else
      earliest = math.min(earliest, memberDeadline)
      members[#members + 1] = member
    end
  end
end
if discard or not epoch then
  epoch = nextVersion(epoch)
  redis.call('HSET', key, 'epoch', epoch)
end
redis.call('PEXPIRE', key, ttlMillis)
return {now, epoch, #members > 0 and earliest or now, members}
