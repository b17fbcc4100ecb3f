# scikit-learn's logistic regression and LightGBM beside the built-in learner, on Hetionet's treatments.
name: sklearn
dataset:
  name: hetionet
  relations: [AdG, AuG, CbG, CcSE, CdG, CpD, CrC, CtD, CuG, DaG, DdG, DlA, DpS, DrD, DuG, GcG, GiG, GpPW, PCiC]
protocol:
  relations: [CtD]
  imbalance: "1:10"
methods:
  - extractor: paths
    learner: logistic
  - name: paths+sklearn-logistic
    extractor: paths
    learner: {plugin: sklearn, params: {estimator: sklearn.linear_model.LogisticRegression, options: {solver: liblinear}}}
  - name: paths+lightgbm
    extractor: paths
    learner: {plugin: sklearn, params: {estimator: lightgbm.LGBMClassifier, options: {verbose: -1}}}
