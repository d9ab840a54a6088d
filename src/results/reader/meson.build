reader_sources = files(
  'array.c',
  'chunks.c',
  'draft.c',
  'job.c',
  'join.c',
  'parse.c',
  'read.c',
  'state.c',
  'times.c',
  'traffic.c',
  'waiting.c',
)
