"""Language models beside onnxruntime-genai, llama.cpp and CTranslate2."""
