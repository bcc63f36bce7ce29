export default function PluginsPane() {
  return null;
}
