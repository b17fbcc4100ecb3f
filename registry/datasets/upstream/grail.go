package upstream

const grail = raw + "kkteru/grail/2a3dffa719518e7e6250e355a2fb37cd932de91e/data/"

// grailSums has the SHA-256 of each file of GraIL's splits, which the catalogue keeps under the same path.
var grailSums = map[string]string{
	"WN18RR_v1/test.txt":      "f1cb44e999e2540a0a614f4bb710c7f82a9304432ff37ce282749b56c66d0d20",
	"WN18RR_v1/train.txt":     "4cc72d4fdcc8206e208e1f59f3c778be5de4a68cfe76776d15245b0d2c08d396",
	"WN18RR_v1/valid.txt":     "5cebd29da8ada35ac73b6875329884cdf83943ddea454e9f70cc43b423ea479b",
	"WN18RR_v1_ind/test.txt":  "6df8c00a2e0cf1a4b484ac638c081198926fcbc411ce2e12ccc79d432eead269",
	"WN18RR_v1_ind/train.txt": "7d1b73c5994e9aa816b34e33ee10707656803ba6b8a0f6066cae7ddc04f87553",
	"WN18RR_v1_ind/valid.txt": "cfa28b9d75dbab17ea82a9443a5bf8acb738e60267cc63f8a221b38967e1d238",
	"WN18RR_v2/test.txt":      "04e03f270adf4970132ad51ab1a4022e46e790e9b662890ce4e13d31e6d096ad",
	"WN18RR_v2/train.txt":     "a14a902df92e32f4aeb65761560072a007ae915308bb8a7a03c58dc1e9c2a9ad",
	"WN18RR_v2/valid.txt":     "2d3f6703d87fe1605f636736f0e848d9750b8e1593bd41101554ecbb41a1d836",
	"WN18RR_v2_ind/test.txt":  "3b3942ce7665f1a6667721f5eab946bde79a5929f1996c5af16e0b092a5084bb",
	"WN18RR_v2_ind/train.txt": "8dc9bb459e6306737a083b15698ed1420ce8dc57e27f8a42ab7b90c26dfc5154",
	"WN18RR_v2_ind/valid.txt": "fc32db7cb56dba0ff05bf57efd8a2279f0825dc6ae763c9d32281a9a1373c09a",
	"fb237_v1/test.txt":       "130534f98bc3b9621bc866035098b132091e8bc749fbad327b5978f3d47f49f7",
	"fb237_v1/train.txt":      "74ef3120fe38a22e5131064d23108b88a8d339496057fa8467d80dcda8f1cec1",
	"fb237_v1/valid.txt":      "d4c2698d7dc36c0dc39ffb3d810caeafe530d779bf9f6451fac2027f41c2ff6d",
	"fb237_v1_ind/test.txt":   "c79d39372be30a3864cfe5094b3022f38b57d88c351dbbfa2d9e7f3368ac23aa",
	"fb237_v1_ind/train.txt":  "049829f7047ecf0e0bff0769efca31bc7f811f760c4ffcb20a5680f789b00c61",
	"fb237_v1_ind/valid.txt":  "ac817123c4177ef46b08a3802380a355282b99d4283c43474c9dd91c082107dd",
	"fb237_v2/test.txt":       "95da050e60b94f285cdf18ea7899b34df9e0a4a1d638f5ec6ff99caef36a2beb",
	"fb237_v2/train.txt":      "542f81af46d6727979278643105ba7c236dd8b29ee5d9962e3c3fa295ab8869c",
	"fb237_v2/valid.txt":      "59e07dcb883b28bb35585ba95576e4ebb2a71ddbc906119abcc4c87b28198d0c",
	"fb237_v2_ind/test.txt":   "17c16e008cb6dfdc67ef0f375aab0a8fee2b087c7d687a72f5217b789d0c4a10",
	"fb237_v2_ind/train.txt":  "6756f8d4aa688bc1a18c1106117a7fde94e0469f223f5d00954846afce471e54",
	"fb237_v2_ind/valid.txt":  "2c3b4430cac899b868c9dd22ece0eae830ca62c8a6c0bf8610c670bbeaf7d6d8",
}

func init() {
	for file, sum := range grailSums {
		recipes["grail/"+file] = copied(remote{grail + file, sum})
	}
}
