package upstream

import (
	"context"
	"errors"
	"fmt"

	"github.com/linklab/linklab/registry/datasets/table"
)

// RephetioPairs lists the study's 207,780 candidates, by DrugBank and Disease Ontology identifier.
func RephetioPairs(
	ctx context.Context, compoundFile, diseaseFile, curatedFile table.File,
) (pairs [][2]string, _ error) {
	compounds, err1 := compoundFile.Columns(ctx, "compound_id")
	diseases, err2 := diseaseFile.Columns(ctx, "disease_id")
	curated, err3 := curatedFile.Columns(ctx, "drugbank_id", "doid_id")
	judged := map[[2]string]bool{}
	for _, row := range curated {
		judged[[2]string(row)] = true
	}
	for _, compound := range compounds {
		for _, disease := range diseases {
			if pair := [2]string{compound[0], disease[0]}; !judged[pair] {
				pairs = append(pairs, pair)
			}
		}
	}
	return pairs, errors.Join(err1, err2, err3)
}

// rephetioValidation lists the candidates that DrugCentral has or that were in a clinical trial.
// Its files are the compounds, the diseases, the judged pairs, DrugCentral's indications and the trials.
func rephetioValidation(ctx context.Context, files []table.File) ([]byte, error) {
	pairs, err1 := RephetioPairs(ctx, files[0], files[1], files[2])
	indications, err2 := files[3].Columns(ctx, "drugbank_id", "doid_id")
	trials, err3 := files[4].Columns(ctx, "compound_id", "disease_id", "nct_id")
	indicated, tried, seen := map[[2]string]int{}, map[[2]string]int{}, map[[3]string]bool{}
	for _, row := range indications {
		indicated[[2]string(row)] = 1
	}
	for _, row := range trials {
		if !seen[[3]string(row)] {
			seen[[3]string(row)] = true
			tried[[2]string(row)]++
		}
	}
	out := []byte("compound\tdisease\tstatus_drugcentral\tstatus_trials\tn_trials\n")
	for _, pair := range pairs {
		if indicated[pair]+tried[pair] > 0 {
			out = fmt.Appendf(out, "Compound::%s\tDisease::%s\t%d\t%d\t%d\n",
				pair[0], pair[1], indicated[pair], min(1, tried[pair]), tried[pair])
		}
	}
	return out, errors.Join(err1, err2, err3)
}
