apiVersion: v2
name: rolegate
description: Admission webhook for Alauda RoleTemplates and ClusterPulse access policies
type: application
version: 0.2.0
appVersion: 0.2.0
# Match conditions are on by default from 1.28.
kubeVersion: ">=1.28.0-0"
