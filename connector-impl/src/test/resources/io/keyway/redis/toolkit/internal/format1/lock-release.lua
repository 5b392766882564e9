-- Frees a lock if the caller holds it. See lock-acquire.lua for KEYS[1].
-- ARGV     the owner, the lease time in milliseconds
-- Returns  1 if the caller held it, or else 0
local token, owner, wanted = string.match(redis.call('GET', KEYS[1]) or '', '^(%d+) (%S+)(.*)')
if owner ~= ARGV[1] then
  return 0
end

-- The token stays until the clock is a lease time past it, in case the clock is set back.
redis.call('SET', KEYS[1], token, 'PXAT', string.format('%d', token / 1000 + ARGV[2]))

-- Only if someone waits, since a cluster sends each message to every node. An ACL that refuses the
-- channel does not fail the release: the waiter then looks again when the lease would have ended.
if wanted ~= '' then
  redis.pcall('PUBLISH', KEYS[1], '')
end
return 1
