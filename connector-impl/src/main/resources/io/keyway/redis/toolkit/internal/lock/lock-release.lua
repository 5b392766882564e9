-- Frees a lock if the caller holds it. See lock-acquire.lua for its value.
-- ARGV     the owner, the lease time in milliseconds
-- Returns  1 if the caller held it, or else 0
local token, owner, waiterFlag = string.match(readValue() or '', '^(%d+) (%S+)(.*)')
if owner ~= ARGV[1] then
  return 0
end

-- The token stays until the clock is a lease time past it, in case the clock is set back.
allowSetAboveMaxMemory()
redis.call('SET', key, token, 'PXAT', string.format('%d', token / 1000 + ARGV[2]))

-- Only if a caller is waiting, since a cluster sends each message to every node. An ACL that denies
-- the channel does not fail the release: the waiter then retries when the lease would have expired.
if waiterFlag ~= '' then
  redis.pcall('PUBLISH', key, '')
end
return 1
