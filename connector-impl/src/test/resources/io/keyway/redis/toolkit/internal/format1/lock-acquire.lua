-- Takes a lock if it is free.
-- KEYS[1]  held: "<fencing token> <owner>", and " wanted" if someone waits
--          released a short while ago: "<fencing token>"
-- ARGV     the owner, the lease time in milliseconds, "wait" if the caller listens for a release
-- Returns  the fencing token, or else 0 minus the milliseconds until the holder's lease ends
local last = 0
local state = redis.call('GET', KEYS[1])
if state then
  if string.find(state, ' ', 1, true) then
    if ARGV[3] == 'wait' and string.sub(state, -7) ~= ' wanted' then
      redis.call('APPEND', KEYS[1], ' wanted')
    end
    -- Should someone have taken the expiry off, the caller looks again after its own lease time.
    local left = redis.call('PTTL', KEYS[1])
    return -(left >= 0 and left or tonumber(ARGV[2]))
  end
  last = tonumber(state)
end

-- The clock carries the tokens on when the key is gone, so no counter has to stay for ever.
local time = redis.call('TIME')
local token = math.max(last + 1, time[1] * 1000000 + time[2])
redis.call('SET', KEYS[1], string.format('%d %s', token, ARGV[1]), 'PX', ARGV[2])
return token
