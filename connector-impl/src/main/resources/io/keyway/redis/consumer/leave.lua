-- Removes this consumer if it has nothing pending. Removing it otherwise would lose those entries.
if #redis.call('XPENDING', stream, group, '-', '+', 1, thisConsumer) == 0 then
  redis.call('XGROUP', 'DELCONSUMER', stream, group, thisConsumer)
end
return buildReply()
