package upstream

import (
	"context"

	"github.com/linklab/linklab/registry/datasets/table"
)

// Each address names a commit, so its content cannot change.
const (
	raw = "https://raw.githubusercontent.com/"

	hetionetLFS = "https://github.com/hetio/hetionet/raw/8a6cc0c5604d0e2908786e4de38af67b8e46ee4a/"
	hetionet    = raw + "hetio/hetionet/8a6cc0c5604d0e2908786e4de38af67b8e46ee4a/"
	pykeen      = raw + "pykeen/pykeen/05c7bbb20c952f3e5e958e694344ace4005b1bbb/src/pykeen/datasets/"
	openKE      = raw + "thunlp/OpenKE/64c4ec8157abfc39112772e9825a349091da45f1/benchmarks/"
	cell        = raw + "hheidrich/CELL/3ea4c114d97b391670b246793468a1cf95834270/data/"
	covid       = raw +
		"bioIKEA/deep_denoising_knowledge_graph/0864fd9c3b197db050f880e9d4e411a100b27f08/methods/Adapted-CELL/data/covid_19/"
	pyDTI          = raw + "stephenliu0423/PyDTI/96b132d86f5f45e0520b9edbec4a8b87e31db107/datasets/"
	learn          = raw + "dhimmel/learn/185310a400d2871e973bbcfbc3e0cf879dd5105a/"
	indications    = raw + "dhimmel/indications/11d535ba0884ee56c3cd5756fdfb4985f313bd80/"
	drugCentral    = raw + "dhimmel/drugcentral/e80a0c966a53ce48650d98069b126801c2793517/"
	clinicalTrials = raw + "dhimmel/clintrials/7c65dec7b69322ca2f8ba2b170c1b3dbd92ebff8/"
)

// remote is a file on its authors' site.
type remote struct{ url, sha256 string }

// recipe makes a file of the catalogue. One whose name ends in .gz is gzipped afterwards.
type recipe struct {
	from    []remote
	convert converter
}

func copied(from remote) recipe {
	return recipe{[]remote{from}, func(_ context.Context, files []table.File) ([]byte, error) {
		return files[0].Data, nil
	}}
}

var (
	coraSplit = []remote{{cell + "link_prediction.p", "ebd1ac16c98a26f2e5807353211b727a95213c13997edcbd53a13926c04c1eec"}}

	compounds = remote{learn + "summary/compounds.tsv", "e1fbd5f413c6a36af3b281a0f459f1f28c03450ebcc11f2a04a1800d9d544193"}
	diseases  = remote{learn + "summary/diseases.tsv", "7457c331c6d0ebcd33858cf6849afd36dbfdedb19826f673698ca07405c1b3d1"}
	judged    = remote{
		indications + "catalog/indications.tsv", "bc956b0092fab88975a07932b89382a0ed593d3d21df23395440cfd9a067a917",
	}
)

var recipes = map[string]recipe{
	"hetionet/edges.sif.gz": copied(remote{
		hetionetLFS + "hetnet/tsv/hetionet-v1.0-edges.sif.gz",
		"611f0411ac666be4e0270e54bbca67407e14720bfc3099311f0f5eec25c5a947",
	}),
	"hetionet/nodes.tsv": copied(remote{
		hetionet + "hetnet/tsv/hetionet-v1.0-nodes.tsv", "3ad9eb86c031df8bc7d5efefa6edc93562182eb9a6a71e5129d3f18b9d42c50e",
	}),

	"umls/train.txt": copied(remote{
		pykeen + "umls/train.txt", "873ef4925516b83e7f6f8cc02b4be51d848828710a7f65a956f0ac4a9e452f35",
	}),
	"umls/valid.txt": copied(remote{
		pykeen + "umls/valid.txt", "025c98f8a4891e2a6582ec5b40ee0d904031edad9c52554522f4b7904820c98e",
	}),
	"umls/test.txt": copied(remote{
		pykeen + "umls/test.txt", "a7eb529a3d2810fcc96341ccc97c625a5e202f8389673aa6bd317eeebbb79014",
	}),

	"kinships/train.txt": copied(remote{
		pykeen + "kinships/train.txt", "738612111a6acf0e39662bde24c7e72a4d1edf20931beea077da367dda689731",
	}),
	"kinships/valid.txt": copied(remote{
		pykeen + "kinships/valid.txt", "c56f8630a583178b1e569f11a64aa535ae1ce0b0912d8b1e24716be2b37f04da",
	}),
	"kinships/test.txt": copied(remote{
		pykeen + "kinships/test.txt", "05e5733265761d55be9c05bfaff5a8d0808df46f9c1e9d66cc3f2fe114e43d88",
	}),

	"fb15k-237/train2id.txt.gz": copied(remote{
		openKE + "FB15K237/train2id.txt", "5f44223a02b39b8e398e77a787feb4f06e9ffccf1ae87047bbf38fcc8cc08bd2",
	}),
	"fb15k-237/valid2id.txt": copied(remote{
		openKE + "FB15K237/valid2id.txt", "7d21e778de4369d5348f5cff23a08dc847ab5fce4b5f07c80113297d2dc60a86",
	}),
	"fb15k-237/test2id.txt": copied(remote{
		openKE + "FB15K237/test2id.txt", "6027e649c1716ac9c1ef2f24672a416aa277aff3e14850ef915ac5a21df70417",
	}),
	"fb15k-237/entity2id.txt": copied(remote{
		openKE + "FB15K237/entity2id.txt", "e4546cfdcd0b9bd0151cc0f6ef2edee29eb2bb55a3d47e668194999c036fba0d",
	}),
	"fb15k-237/relation2id.txt": copied(remote{
		openKE + "FB15K237/relation2id.txt", "fefd26d6cd5ff9d360efe5360c11bf112d019f42b3acf165a5c04aa2b66a42d9",
	}),

	"wn18rr/train2id.txt.gz": copied(remote{
		openKE + "WN18RR/train2id.txt", "5bc06b8ff99cc6792a4fb455371de3b2ea7d5564d4da8e8ea34cdc81d70fd013",
	}),
	"wn18rr/valid2id.txt": copied(remote{
		openKE + "WN18RR/valid2id.txt", "5cf2dc67befb085ff06677440845bac6f12b20238d2bd49eb5b158c30d718725",
	}),
	"wn18rr/test2id.txt": copied(remote{
		openKE + "WN18RR/test2id.txt", "3a0017f54a2c375922e44433e4ffe65a88b633efaf7aa6cf570c02648c60c38d",
	}),
	"wn18rr/entity2id.txt": copied(remote{
		openKE + "WN18RR/entity2id.txt", "f527c42d07034357ab44f358c645a5da539f62010931c9a06129c88b3b5f8b87",
	}),
	"wn18rr/relation2id.txt": copied(remote{
		openKE + "WN18RR/relation2id.txt", "72d6dc150ac943c07d1b4fd00fb1cf4baa9d5d3fea3064da5ab2a44497299988",
	}),

	"yamanishi/gpcr_admat_dgc.txt": copied(remote{
		pyDTI + "gpcr_admat_dgc.txt", "49b2a8a0139dac3116399618bfefc9d1afcc276ce31b7de4e241d1b6e62ef8ab",
	}),
	"yamanishi/gpcr_simmat_dc.txt": copied(remote{
		pyDTI + "gpcr_simmat_dc.txt", "ba9c1cf096f0f688d1341fec22ebdecb63162005394d3b5ec3e2f2ef3fd40df9",
	}),
	"yamanishi/gpcr_simmat_dg.txt": copied(remote{
		pyDTI + "gpcr_simmat_dg.txt", "c58c4311d2086a6914208ed0914598528ce54ade88eb52b0f737eedcaf5001e4",
	}),
	"yamanishi/ic_admat_dgc.txt": copied(remote{
		pyDTI + "ic_admat_dgc.txt", "ac9df3498bc12af5174503e5f1e09ce26a6d78d753861a5eca55425f9f9ae2c9",
	}),
	"yamanishi/ic_simmat_dc.txt": copied(remote{
		pyDTI + "ic_simmat_dc.txt", "c1078ca88528d75ddb43d4ed2559391d7d8f5375ec572e6e9112e519d9cdbbf9",
	}),
	"yamanishi/ic_simmat_dg.txt": copied(remote{
		pyDTI + "ic_simmat_dg.txt", "e15626145623124ad42a45412c544d5fed5e079003727df784d29ed3ca72efef",
	}),
	"yamanishi/nr_admat_dgc.txt": copied(remote{
		pyDTI + "nr_admat_dgc.txt", "74256ec88b415dbdb93735e93797955e82587f3154988e99787a4e604111963b",
	}),
	"yamanishi/nr_simmat_dc.txt": copied(remote{
		pyDTI + "nr_simmat_dc.txt", "f80e101f284934b85c5dc7601ecaca2cc86c62a946141b2587f3ac8482c9a7c1",
	}),
	"yamanishi/nr_simmat_dg.txt": copied(remote{
		pyDTI + "nr_simmat_dg.txt", "5bf651f310b037320fe5d8aa61dfa15e0d8af4b0fd50c3969201085e64b631e1",
	}),

	"cora-ml/train.tsv": {
		[]remote{
			{cell + "CORA-ML_train.npz", "841fb2e1b651a1b6b6ca3fa12559a29b8172ea606df46cd1d1331a2fa35fd7fa"},
		}, matrixEdges(false),
	},
	"cora-ml/valid.tsv":     {coraSplit, coraPairs(0)},
	"cora-ml/valid_neg.tsv": {coraSplit, coraPairs(1)},
	"cora-ml/test.tsv":      {coraSplit, coraPairs(2)},
	"cora-ml/test_neg.tsv":  {coraSplit, coraPairs(3)},

	"covid-cooccurrence/edges.tsv.gz": {
		[]remote{
			{covid + "covid_19_sp.npz", "88e606cbf96c0edb70eeddd9ab6f6e15eacfa4a602780073e22c04d5f30841c4"},
		}, matrixEdges(true),
	},
	"covid-cooccurrence/nodes.tsv.gz": {[]remote{
		{covid + "node_list_dict.pkl", "e90a2311e9b614315dcf4ffd8439d4e4b15f1156226b8fce668c8af1e537807b"},
		{covid + "lit_Gene_Chem_Query.tsv", "61c97d5280dd025cf9c56521c4cdd4f6c2d6c7b5b3b7ada3696fa6a23f10c72b"},
		{covid + "lit_Gene_Dise_Query.tsv", "aa9b54d996ece8c550d47672da1ebdfaa8ae5c4c460deb5928d465e0e1531480"},
		{covid + "lit_Chem_Dise_Query.tsv", "569fe1896fcc3ec2994ca9380df895387f6967a61551ee89f01b39960cb10fc1"},
		{covid + "Pub_Gene_Dise_Query.tsv", "8b55bc56797657f859552bb32cd7c2a4ffcea6c7527f5089410c1abadcde06c9"},
		{covid + "Pub_Chem_Dise_Query.tsv", "2fc6887aad96dd81771b8915cd1abf2f20e408d6cf75487a57e1ccbc527e43e5"},
	}, covidNodes},
	"covid-cooccurrence/labels.tsv": {[]remote{
		{covid + "test_dataset/test_idx.pkl", "51cccb0d31094811d54290eea68de0aa177236a792e8429c2cda4dd72cca5f3e"},
		{
			covid + "test_dataset/val_gene_chem_keyword_pair_changed.tsv",
			"70fc0424fc8ae481e5f759ea221cd6d7b5171d875561f467dbc3c3952566bf17",
		},
		{
			covid + "test_dataset/val_gene_dise_keyword_pair_changed.tsv",
			"8188098836895c8a7e7b458cd6bc76c6210e1c93a1ae6f1ef755a124249c9484",
		},
		{
			covid + "test_dataset/val_chem_dise_keyword_pair_changed.tsv",
			"369ee2223dbf36ae074a8f025ced3fc8fc64a3fd82d7e62c4be59f7b12fcf290",
		},
	}, covidLabels},

	"rephetio/compounds.tsv":         copied(compounds),
	"rephetio/diseases.tsv":          copied(diseases),
	"rephetio/pharmacotherapydb.tsv": copied(judged),
	"rephetio/validation.tsv": {[]remote{
		compounds, diseases, judged,
		{drugCentral + "rephetio/indications.tsv", "dc33620bc460b1bc26c905d2eb4acb44075d962db626973e251f69d551a66a4d"},
		{clinicalTrials + "data/DrugBank-DO-slim.tsv", "76a7e8a08e29b3737208e1958eb7c8457ba16fd3ba73be21d0f1e34e009d01fe"},
	}, rephetioValidation},
}
