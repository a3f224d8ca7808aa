package files

// Strict function calling wants every property required, so an optional one is nullable.
// The tools also take a call that leaves it out.
const (
	readSchema = `{"type":"object","additionalProperties":false,"required":["path","line","lines","offset","limit"],"properties":{
"path":{"type":"string"},
"line":{"type":["integer","null"],"description":"First line, from 1."},
"lines":{"type":["integer","null"],"description":"Most lines."},
"offset":{"type":["integer","null"],"description":"First byte, in place of line."},
"limit":{"type":["integer","null"],"description":"Most bytes."}}}`

	writeSchema = `{"type":"object","additionalProperties":false,"required":["path","content","contentBase64"],"properties":{
"path":{"type":"string"},
"content":{"type":["string","null"]},
"contentBase64":{"type":["string","null"],"description":"Bytes, in place of content."}}}`

	editSchema = `{"type":"object","additionalProperties":false,"required":["path","edits"],"properties":{
"path":{"type":"string"},
"edits":{"type":"array","items":{"type":"object","additionalProperties":false,"required":["old","new","all"],"properties":{
"old":{"type":"string","description":"Must occur exactly once, unless all."},
"new":{"type":"string"},
"all":{"type":["boolean","null"]}}}}}}`

	listSchema = `{"type":"object","additionalProperties":false,"required":["path","pattern","includeIgnored"],"properties":{
"path":{"type":["string","null"]},
"pattern":{"type":["string","null"],"description":"A glob: *.go, or **/*.go for all below."},
"includeIgnored":{"type":["boolean","null"],"description":"Disregard .gitignore."}}}`

	searchSchema = `{"type":"object","additionalProperties":false,
"required":["pattern","path","glob","ignoreCase","context","limit","includeIgnored"],"properties":{
"pattern":{"type":"string","description":"An RE2 regular expression."},
"path":{"type":["string","null"]},
"glob":{"type":["string","null"],"description":"Files to search: *.{js,ts}, src/**, !*.md."},
"ignoreCase":{"type":["boolean","null"]},
"context":{"type":["integer","null"],"description":"Lines around each match."},
"limit":{"type":["integer","null"],"description":"Most matches, up to 500."},
"includeIgnored":{"type":["boolean","null"],"description":"Disregard .gitignore."}}}`
)
