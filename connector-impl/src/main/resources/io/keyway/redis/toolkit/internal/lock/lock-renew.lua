-- Restarts a lock's lease if the caller holds it. See lock-acquire.lua for its value.
-- ARGV     the owner, the lease time in milliseconds, and for a Redlock its fencing token
-- Returns  1 if the caller holds it, or else 0
local state = readValue()
if string.match(state or '', ' (%S+)') ~= ARGV[1] then
  return 0
end
if ARGV[3] and tonumber(ARGV[3]) > tonumber(string.match(state, '^%d+')) then
  state = ARGV[3] .. string.match(state, ' .*')
end
allowSetAboveMaxMemory()
writeValue(state, nowMillis + ARGV[2])
return 1
