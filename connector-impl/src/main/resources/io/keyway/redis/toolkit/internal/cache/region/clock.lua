-- Shared by the region scripts. Times are microseconds since 1970 by Redis's clock.
local time = redis.call('TIME')
local now = time[1] * 1000000 + time[2]

local function formatTime(micros)
  return string.format('%016.0f', micros)
end

-- Returns a new epoch or generation, which differs from previous.
local function nextVersion(previous)
  return formatTime(math.max(now, (tonumber(previous) or 0) + 1))
end
