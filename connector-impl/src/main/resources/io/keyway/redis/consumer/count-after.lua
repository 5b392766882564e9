-- Counts the entries after the id ARGV[3]. The result is exact if there are few entries after that
-- id, or few up to it: less than ARGV[4], and less than remainingCopyBytes. Else it is a lower bound.
local maxCount, maxBytes = tonumber(ARGV[4]), remainingCopyBytes

local function countEntries(start, finish)
  local count = 0
  remainingCopyBytes = maxBytes
  for _ in iterateEntries(stream, start, finish, maxCount) do
    count = count + 1
  end
  return count, count < maxCount and remainingCopyBytes > 0
end

local unreadCount, exact = countEntries('(' .. ARGV[3], '+')
if not exact then
  local readCount, readExact = countEntries('-', ARGV[3])
  unreadCount = readExact and redis.call('XLEN', stream) - readCount or unreadCount
end
return buildReply(unreadCount)
