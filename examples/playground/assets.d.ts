declare module "*.toml" {
  const source: string;
  export default source;
}
