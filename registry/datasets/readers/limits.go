package readers

// The limits of a dataset. Those of a single file are in the package table.
const (
	maxRows      = 2_000_000_000
	maxNodes     = 200_000_000
	maxIDBytes   = 16 << 30
	maxRelations = 100_000
	maxTypes     = 100_000
	// maxNodeTypes is the most types of one node.
	maxNodeTypes = 256
)
