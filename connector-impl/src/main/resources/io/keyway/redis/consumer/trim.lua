-- Removes the entries that every group has acknowledged.
redis.call('XPENDING', stream, group) -- Fails if this group was deleted: the loop would miss it.
local oldest
for _, info in ipairs(redis.call('XINFO', 'GROUPS', stream)) do
  info = toTable(info)
  local oldestPending = info['pending'] > 0 and redis.call('XPENDING', stream, info['name'])[2]
  local unread = redis.call('XRANGE', stream, '(' .. info['last-delivered-id'], '+', 'COUNT', 1)[1]
  for _, id in ipairs({oldestPending, unread and unread[1]}) do
    if id and (not oldest or padId(id) < oldest) then
      oldest = padId(id)
    end
  end
end

-- Only approximate trimming takes LIMIT. Once it removes nothing, exact trimming is cheap.
local strategy, threshold = oldest and 'MINID' or 'MAXLEN', oldest or 0
if redis.call('XTRIM', stream, strategy, '~', threshold, 'LIMIT', 1000000) == 0 then
  redis.call('XTRIM', stream, strategy, threshold)
end
return buildReply()
