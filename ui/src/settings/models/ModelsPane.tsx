export default function ModelsPane() {
  return null;
}
