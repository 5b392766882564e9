-- Claims an id unless it is claimed. It follows expiry.lua.
-- Value    "pending <owner>", or "done <result>"
-- ARGV     the claim to store, the retention time in milliseconds
-- Returns  nil if the caller is the first, or else the value
local state = readValue()
if not state then
  writeValue(ARGV[1], nowMillis + ARGV[2])
end
return state or false
