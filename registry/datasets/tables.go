package datasets

// TableSummary says what was read of a table of attributes or of similarities.
type TableSummary struct {
	Name string `json:"name"`
	// Kind is "attributes" or "similarities".
	Kind string `json:"kind"`
	// Rows is the number of nodes that the table has. A similarity has as many columns.
	Rows    int `json:"rows"`
	Columns int `json:"columns"`
	// Missing counts the values that the files leave open.
	Missing int `json:"missing"`
	// Unmatched counts the identifiers that are no node, and were left out.
	Unmatched int `json:"unmatched"`
	// Coverage has an entry for each type of which a node has a row.
	Coverage []Coverage `json:"coverage"`
	Files    []File     `json:"files"`
	Notes    []string   `json:"notes,omitempty"`
	Layouts  []string   `json:"layouts,omitempty"`
}

// Coverage says how many of a type's nodes have a row in a table.
type Coverage struct {
	Type    string `json:"type"`
	Covered int    `json:"covered"`
	Nodes   int    `json:"nodes"`
}
