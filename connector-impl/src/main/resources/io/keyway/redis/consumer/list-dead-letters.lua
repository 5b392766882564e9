-- Lists up to ARGV[4] dead letters from the id ARGV[3], without their payloads. For each, returns
-- its id, keyway.id, keyway.deliveries, keyway.reason and size in bytes.
local letters = {}
for id, fields, sizeBytes in iterateEntries(deadLetters, ARGV[3], '+', tonumber(ARGV[4])) do
  letters[#letters + 1] = {id, fields[2], tonumber(fields[4]) or 0, fields[6] or '', sizeBytes}
end
return buildReply(letters)
