package datasets

// Names lists the catalogue.
func Names() []string {
	return []string{"cora-ml", "covid-cooccurrence", "demo", "fb15k-237", "hetionet", "kinships", "umls", "wn18rr"}
}
