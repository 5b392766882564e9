-- Returns the time in Unix milliseconds of the server that has the stream.
return buildReply(getTimeMillis())
